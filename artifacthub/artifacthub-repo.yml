# Artifact Hub's repository file. Once the repository is listed, add the `repositoryID` that
# Artifact Hub gives it, to become a verified publisher, and `owners`, to be able to claim it.
ignore: []
