use wherewhen_shared::input::Input;
use wherewhen_shared::keys;
use wherewhen_shared::locator::Locator;
use wherewhen_shared::rules::Rules;
use wherewhen_shared::targets::Inventory;

pub const KEYS: &[&str] = &["intentFrom", "chosenFrom", "requireIntent", "record", "constraints"];

pub struct Settings<'a> {
    pub(crate) inventory: Inventory<'a>,
    pub(crate) intent_from: Locator<'a>,
    pub(crate) chosen_from: Locator<'a>,
    pub(crate) require_intent: bool,
    pub(crate) record: bool,
    pub(crate) constraints: Rules<'a>,
}

impl<'a> Settings<'a> {
    pub(crate) fn read(input: Input<'a, '_>) -> Self {
        let settings = Self {
            inventory: Inventory::read(input),
            intent_from: Locator::read(input.get("intentFrom")).unwrap_or(Locator::Annotation(keys::INTENT)),
            chosen_from: Locator::read(input.get("chosenFrom"))
                .unwrap_or(Locator::Annotation(keys::CLUSTERS)),
            require_intent: input.get("requireIntent").flag().unwrap_or(false),
            record: input.get("record").flag().unwrap_or(false),
            constraints: Rules::defer(input.get("constraints")),
        };
        if settings.record && !matches!(settings.chosen_from, Locator::Annotation(_) | Locator::Field(_)) {
            input.get("chosenFrom").fault("must be an annotation or a field with record: true, since a label cannot hold a list of clusters");
        }
        if settings.chosen_from == settings.intent_from {
            input.get("chosenFrom").fault("is the same place as intentFrom");
        }
        let need_inventory =
            [("record", settings.record), ("constraints", settings.constraints.unread().next().is_some())];
        for (key, _) in need_inventory.into_iter().filter(|(_, used)| *used && !Inventory::is_given(input)) {
            input.get(key).fault("can do nothing without clusters; give targets or targetsFrom");
        }
        settings
    }
}
