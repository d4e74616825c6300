# The least that the API server accepts of each kind, with the optional structs
# in which it sets defaults. What is written here is not held against the table,
# unless its key is in quotes: the server must then refuse the object without it.
apiVersion: v1
kind: Pod
spec:
  serviceAccountName: default
  containers: [{name: c, image: i}]
  volumes:
  - {name: a, secret: {secretName: s}}
  - {name: b, configMap: {name: c}}
  - {name: c, downwardAPI: {}}
  - {name: d, hostPath: {path: /d}}
  - {name: e, projected: {sources: [{serviceAccountToken: {path: t}}]}}
---
apiVersion: v1
kind: ReplicationController
spec:
  "template": {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}
---
apiVersion: v1
kind: Service
spec:
  "ports": [{port: 80}]
---
apiVersion: v1
kind: Secret
---
apiVersion: v1
kind: ConfigMap
---
apiVersion: v1
kind: ServiceAccount
---
apiVersion: v1
kind: Node
spec: {taints: [{key: a, effect: NoSchedule}]} # a new Node is tainted, but only until it is ready
---
apiVersion: v1
kind: PersistentVolumeClaim
spec:
  "accessModes": [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: PersistentVolume
spec:
  "accessModes": [ReadWriteOnce]
  "capacity": {storage: 1Gi}
  hostPath: {path: /d}
  nodeAffinity:
    "required": {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}
---
apiVersion: apps/v1
kind: Deployment
spec: {strategy: {type: Recreate}, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}}
---
apiVersion: apps/v1
kind: Deployment
spec: {strategy: {type: RollingUpdate, rollingUpdate: {}}, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}}
---
apiVersion: apps/v1
kind: ReplicaSet
spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}}
---
apiVersion: apps/v1
kind: StatefulSet
spec: {updateStrategy: {type: OnDelete}, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}}
---
apiVersion: apps/v1
kind: StatefulSet
spec: {updateStrategy: {type: RollingUpdate, rollingUpdate: {}}, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}}
---
apiVersion: apps/v1
kind: DaemonSet
spec: {updateStrategy: {type: OnDelete}, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}}
---
apiVersion: apps/v1
kind: DaemonSet
spec: {updateStrategy: {type: RollingUpdate, rollingUpdate: {}}, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}}
---
apiVersion: batch/v1
kind: Job
spec: {parallelism: 2, template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}
---
apiVersion: batch/v1
kind: Job
spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}
---
apiVersion: batch/v1
kind: CronJob
spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
spec: {maxReplicas: 2, behavior: {}, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: d}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
---
apiVersion: coordination.k8s.io/v1
kind: Lease
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
addressType: IPv4
ports: [{}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
spec: {ingress: [{ports: [{}]}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
spec:
  rules:
  - http:
      paths:
      - path: /
        pathType: Prefix
        backend: {service: {name: s, port: {number: 80}}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
provisioner: example.com/p
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
webhooks:
- {name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {namespace: ns, name: s}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
webhooks:
- name: a.example.com
  sideEffects: None
  admissionReviewVersions: [v1]
  clientConfig: {service: {namespace: ns, name: s}}
  rules:
  - "operations": [CREATE]
    "apiGroups": [example.com]
    "apiVersions": [v1]
    "resources": [things]
