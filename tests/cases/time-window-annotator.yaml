# The format is described in tests/tables/case.rs. `@/` is short for `wherewhen.policy/`.
# Until a step says otherwise, it is Wednesday 2027-01-06, 12:00 UTC.
anchors:
  - &noon {type: cron, cronExpression: "0 12 * * *", duration: 1h}
  - &rule {name: lunch, schedule: *noon, annotations: {acme.io/state: busy}}
  - &busy {metadata: {annotations: {acme.io/state: busy}}}
  - &mine {kind: Pod, metadata: {annotations: {acme.io/state: mine}}}
  - &tenants {allowedPrefixes: [acme.io/], rulesFrom: {apiVersion: "@/v1alpha1", kind: AnnotationScheduleRule}}
  - &object {kind: AnnotationScheduleRule, spec: {schedule: *noon, annotations: {acme.io/state: busy}}}
cases:
  - case: the stored form of a baseline, version 1
    settings: {rules: [*rule]}
    steps:
      - create: *mine
        because: ['set acme.io/state to "busy" (rule "lunch")']
        gives: {metadata: {annotations: {"@/annotations-baseline": '{"v":1,"fields":{"acme.io/state":{"was":"mine","wrote":"busy"}}}'}}}
      - {at: "2027-01-06T13:00:00Z", patch: {}, gives: *mine, because: [restored acme.io/state, lunch]}
  - case: a removed key comes back when its rule goes
    settings: {rules: [{<<: *rule, schedule: {type: cron, cronExpression: "@yearly", action: remove}}]}
    steps:
      - {create: *mine, gives: {metadata: {annotations: {acme.io/state: null, "@/annotations-rules": lunch}}}, because: [removed acme.io/state]}
      - {settings: {rules: [{<<: *rule, suspend: true}]}, patch: {}, gives: {metadata: {annotations: {acme.io/state: mine, "@/annotations-due": null}}}}
  - case: a record reaches only keys that the settings allow
    settings: {allowedPrefixes: [acme.io/]}
    steps:
      - create:
          kind: Pod
          metadata: {annotations: {other.io/x: now, "@/annotations-baseline": '{"v":1,"fields":{"other.io/x":{"was":"then","wrote":"now"},"@/target":{"was":"vault"},"acme.io/n":{"was":7}}}'}}
        gives: {metadata: {annotations: {other.io/x: now, "@/target": null, acme.io/n: null, "@/annotations-baseline": null}}}
      - {create: {kind: Pod, metadata: {annotations: {"@/annotations-baseline": "{"}}}, warned: [unreadable], gives: {metadata: {annotations: null}}}
  - case: among equals the first name wins, and touching windows start with the first
    settings:
      rules:
        - {name: b, schedule: *noon, annotations: {k: b}}
        - {name: a, schedule: *noon, annotations: {k: a}}
        - {name: "0", schedule: {type: cron, cronExpression: "0 11,12 * * *", duration: 1h}, annotations: {k: joined}}
    steps: [{create: {kind: Pod}, gives: {metadata: {annotations: {k: a, "@/annotations-rules": "0,a,b"}}}}]
  - case: zone rules are current
    settings: {rules: [{<<: *rule, schedule: {<<: *noon, timeZone: America/Vancouver}}]}
    steps: [{create: {kind: Pod}, gives: {metadata: {annotations: {"@/annotations-due": "2027-01-06T19:00:00Z"}}}}]
  - case: suspension
    settings: {rules: [*rule]}
    steps:
      - {create: {kind: Pod, metadata: {annotations: {"@/suspend-until": tomorrow}}}, warned: [ignored @/suspend-until], gives: *busy}
      - patch: {metadata: {annotations: {"@/suspend-until": "2027-01-09T01:00:00.5+01:00"}}}
        gives: {metadata: {annotations: {acme.io/state: null, "@/annotations-due": "2027-01-09T00:00:01Z"}}}
      - create: {kind: Service, metadata: {annotations: {"@/suspend-until": "2028-01-01T00:00:00Z"}}}
  - case: a Deployment's ReplicaSet is left to it
    settings: {rules: [{<<: *rule, targetResources: [replicasets]}]}
    steps:
      - {create: {kind: ReplicaSet}, gives: *busy}
      - create: {kind: ReplicaSet, metadata: {ownerReferences: [{kind: Deployment, controller: true}]}}
  - case: rule objects stay in their namespace, and a bad one spoils no other
    settings: *tenants
    steps:
      - cluster:
          - {<<: *object, spec: {schedule: *noon, targetResources: [pods, namespaces], annotations: {acme.io/state: busy}}}
          - {<<: *object, metadata: {name: greedy}, spec: {schedule: *noon, annotations: {other.io/x: "1"}}}
        create: {kind: Pod}
        warned: ['skipped AnnotationScheduleRule "greedy"']
        gives: {metadata: {annotations: {acme.io/state: busy, other.io/x: null}}}
      - create: {kind: Namespace, metadata: {name: shop}}
      - {create: {<<: *object, spec: {schedule: *noon, namespaces: [other], annotations: {acme.io/a: b}}}, refused: ["spec.namespaces: is not allowed"]}
  - case: an action rule object ignores firings from before it was created
    settings: *tenants
    steps:
      - cluster: [{<<: *object, metadata: {creationTimestamp: "2027-01-06T08:00:00Z"}, spec: {schedule: {type: cron, cronExpression: "0 6 * * *", action: apply}, annotations: {acme.io/state: busy}}}]
        create: {kind: Pod}
        gives: {metadata: {annotations: {acme.io/state: null, "@/annotations-due": "2027-01-07T06:00:00Z"}}}
      - {at: "2027-01-07T06:00:00Z", patch: {}, gives: *busy}
  - case: a rule object's status
    settings: *tenants
    steps:
      - create: {<<: *object, status: {affectedResources: 4}}
        gives:
          metadata: {annotations: {acme.io/state: null, "@/annotations-due": "2027-01-06T13:00:00Z"}}
          status:
            phase: Active
            affectedResources: 4
            lastExecutionTime: "2027-01-06T12:00:00Z"
            humanReadableSchedule: Every day at 12:00 PM for 1 hour (UTC)
            formattedStartTime: Today at 12:00 PM
            formattedNextStartTime: Tomorrow at 12:00 PM
      - {at: "2027-01-06T12:59:59Z", patch: {}}
      - {put: *object, gives: {status: {lastTransitionTime: "2027-01-06T12:00:00Z"}}}
      - {at: "2027-01-07T00:00:00Z", patch: {}, gives: {status: {phase: Pending, lastExecutionTime: "2027-01-06T13:00:00Z", formattedNextStartTime: Today at 12:00 PM}}}
      - {patch: {spec: {suspend: true}}, gives: {status: {phase: Pending, reason: Suspended, nextExecutionTime: null}}}
      - {settings: {<<: *tenants, allowedPrefixes: [other.io/]}, patch: {}, warned: [not valid], gives: {metadata: {annotations: null}, status: {phase: Failed}}}
      - {patch: {spec: {priority: 1}}, refused: [allowedPrefixes]}
  - case: the original project's objects are checked, and get no status
    settings: {<<: *tenants, rulesFrom: {apiVersion: scheduler.k8s.io/v1, kind: AnnotationScheduleRule}}
    steps:
      - create: {<<: *object, apiVersion: scheduler.k8s.io/v1}
      - {patch: {spec: {schedule: {duration: 30s}}}, refused: [spec.schedule.duration, 1 minute]}
  - case: faults in schedules
    settings:
      defaultTimeZone: Mars/Olympus
      rules:
        - {<<: *rule, name: a, schedule: {<<: *noon, cronExpression: "0 0 12 * * *", duration: 367d, timeZone: europe/berlin}}
        - {<<: *rule, name: b, schedule: {<<: *noon, cronExpression: "@every 5m", leadTime: -5m, except: ["2027-02-30", {from: 2027-02-02, to: 2027-02-01}]}}
        - {<<: *rule, name: c, schedule: {<<: *noon, cronExpression: "TZ=UTC 0 0 * * *", action: apply, startAt: now}}
        - {<<: *rule, name: d, schedule: {type: cron, cronExpression: "0 0 * * 0", endCronExpression: "@weekly"}}
        - {<<: *rule, name: e, schedule: {<<: *noon, cronExpression: "0 0 30 feb *", duration: 60}}
        - {<<: *rule, name: f, schedule: {type: time, startAt: "2027-03-28 02:30", finishAt: "2027-10-31 02:30", timeZone: Europe/Berlin}}
        - {<<: *rule, name: "g,h", schedule: {<<: *noon, cronExpression: "0 9 * * mon-xyz"}}
    faults:
      - "defaultTimeZone: \"Mars/Olympus\" is not an IANA time zone"
      - "rules[0].schedule.cronExpression: \"0 0 12 * * *\" has six fields"
      - longer than the limit of 366 days
      - 'did you mean "Europe/Berlin"?'
      - uses @every
      - "rules[1].schedule.leadTime: \"-5m\" must not be negative"
      - "except[0]: \"2027-02-30\" is not a date"
      - "except[1].to: 2027-02-01 is before from"
      - has a TZ= prefix
      - "rules[2].schedule: a cron schedule needs exactly one"
      - "rules[2].schedule.startAt: belongs to a schedule of type time"
      - "rules[3].schedule.endCronExpression: must differ"
      - never fires
      - "\"60\" is not a duration"
      - does not exist in Europe/Berlin
      - is ambiguous in Europe/Berlin
      - rules[6].name
      - as its day of the week
  - case: faults in keys
    settings: {rules: [{<<: *rule, targetResources: [Pod], annotations: {Pod-Security.Kubernetes.io/x: a, k8s.io/y: a, "bad key": a, Wherewhen.Policy/z: a, app.kubernetes.io/ok: 1.5}}]}
    faults: ["Pod-Security.Kubernetes.io/x: is protected", "k8s.io/y: is protected", "bad key: is not a valid annotation key", "Wherewhen.Policy/z: is under", "ok: is a fraction", "targetResources[0]"]
  - case: two installs share an object, and leave each other's keys
    settings: [{rules: [*rule]}, {instance: second, rules: [{<<: *rule, annotations: {acme.io/state: other, acme.io/owner: b}}]}]
    steps:
      - {create: *mine, warned: [leaves acme.io/state alone], gives: {metadata: {annotations: {acme.io/state: busy, acme.io/owner: b, "@/annotations-rules.second": lunch}}}}
      - {at: "2027-01-06T13:00:00Z", patch: {}, gives: {metadata: {annotations: {acme.io/state: mine, acme.io/owner: null}}}}
  - case: a value that a rollback brings back without its record is not the owner's
    settings: {rules: [*rule]}
    steps:
      - {at: "2027-01-06T15:00:00Z", create: {kind: Deployment, metadata: {annotations: {acme.io/state: mine}}, spec: {template: {v: 2}}}, gives: {metadata: {annotations: {acme.io/state: mine}}}}
      - patch: &rollback {metadata: {annotations: {acme.io/state: busy, "@/annotations-baseline": '{"v":1,"fields":{"acme.io/later":{"wrote":"x"}}}'}}, spec: {template: {v: 1}}}
        warned: [a rollback brought back]
        gives: {metadata: {annotations: {acme.io/state: mine, "@/annotations-baseline": null}}}
      - {patch: {<<: *rollback, spec: {template: {v: 3}}}, request: {options: {fieldManager: kubectl-edit}}, gives: *busy}
  - case: a controller is named, but not a pod's
    settings: {rules: [*rule]}
    steps:
      - {create: {kind: StatefulSet, metadata: &owned {ownerReferences: [{kind: Postgres, name: db, controller: true}]}}, warned: [Postgres], gives: *busy}
      - {create: {kind: Pod, metadata: *owned}, gives: *busy}
  - case: a rule object is pending once rulesFrom is gone
    settings: *tenants
    steps:
      - {create: *object, gives: {status: {phase: Active}}}
      - {settings: {}, patch: {}, gives: {metadata: {annotations: null}, status: {phase: Pending, reason: NotRead}}}
