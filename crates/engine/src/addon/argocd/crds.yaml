# The kinds that Argo CD needs, cut down to what works in a lab: one repository of plain manifests, one cluster.
# What people write is typed, because a value of the wrong type stops the controller's watch for good.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: applications.argoproj.io
spec:
  group: argoproj.io
  scope: Namespaced
  names: { kind: Application, plural: applications, singular: application, shortNames: [app, apps] }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - { name: Sync Status, type: string, jsonPath: .status.sync.status }
        - { name: Health Status, type: string, jsonPath: .status.health.status }
        - { name: Revision, type: string, jsonPath: .status.sync.revision, priority: 1 }
      schema:
        openAPIV3Schema:
          type: object
          description: Which manifests in Git Argo CD keeps applied, where, and how.
          required: [spec]
          properties:
            spec:
              type: object
              required: [project, source, destination]
              properties:
                project: { type: string, enum: [default] }
                source: &source
                  type: object
                  description: Where the manifests are.
                  required: [repoURL]
                  properties:
                    repoURL: { type: string, enum: ["file:///lab.git"], description: The lab's own repository. }
                    path: &text { type: string }
                    targetRevision: *text
                    directory:
                      type: object
                      properties:
                        recurse: &flag { type: boolean }
                        include: *text
                        exclude: *text
                        jsonnet: { type: object }
                destination:
                  type: object
                  description: Where the manifests are applied.
                  properties:
                    server: { type: string, enum: ["https://kubernetes.default.svc"] }
                    name: { type: string, enum: [in-cluster] }
                    namespace: *text
                ignoreDifferences: &ignored
                  type: array
                  description: Fields to leave out when Git is compared with the cluster.
                  items:
                    type: object
                    required: [kind]
                    properties:
                      group: *text
                      kind: *text
                      name: *text
                      namespace: *text
                      jsonPointers: &texts { type: array, items: { type: string } }
                      jqPathExpressions: *texts
                      managedFieldsManagers: *texts
                syncPolicy:
                  type: object
                  description: When and how a sync is done.
                  properties:
                    automated:
                      type: object
                      description: Sync each new commit. With selfHeal, also sync when the cluster drifts from Git.
                      properties: { enabled: *flag, prune: *flag, selfHeal: *flag, allowEmpty: *flag }
                    syncOptions:
                      type: array
                      description: Options written as Name=value, such as ServerSideApply=true.
                      items: *text
                    retry: &retry
                      type: object
                      properties:
                        limit: &count { type: integer, format: int64 }
                        refresh: *flag
                        backoff: { type: object, properties: { duration: *text, factor: *count, maxDuration: *text } }
                revisionHistoryLimit: { type: integer, format: int64, minimum: 0 }
                info: &info
                  type: array
                  items: { type: object, required: [name, value], properties: { name: *text, value: *text } }
            # Only Argo CD may write these two: see guard.yaml.
            operation: &own { type: object, x-kubernetes-preserve-unknown-fields: true }
            status: *own
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: appprojects.argoproj.io
spec:
  group: argoproj.io
  scope: Namespaced
  names: { kind: AppProject, plural: appprojects, singular: appproject, shortNames: [appproj, appprojs] }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: What the Applications of a project may read and write.
          required: [spec]
          properties:
            spec:
              type: object
              properties:
                description: { type: string }
                sourceRepos: { type: array, items: { type: string } }
                destinations:
                  type: array
                  items: { type: object, properties: { server: { type: string }, namespace: { type: string } } }
            status: { type: object }
---
# Argo CD's API server lists this kind when it starts. No controller acts on it here, so it has no fields.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: applicationsets.argoproj.io
spec:
  group: argoproj.io
  scope: Namespaced
  names: { kind: ApplicationSet, plural: applicationsets, singular: applicationset }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema: { type: object, description: Not available in a lab. }
