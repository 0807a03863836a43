# What the real VPA does in a webhook. These policies run inside the API server, which on kind cannot reach the host.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: { name: labrun-vpa }
spec:
  paramKind: { apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler }
  failurePolicy: Ignore
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules: [{ apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods] }]
  matchConditions:
    - name: is-on
      expression: params.spec.?updatePolicy.?updateMode.orValue('') != 'Off' && params.?status.?recommendation.?containerRecommendations.hasValue()
    - name: is-target
      expression: >-
        object.metadata.?ownerReferences.orValue([]).exists(owner, params.spec.targetRef.kind == 'Deployment'
          ? owner.kind == 'ReplicaSet' && owner.name == params.spec.targetRef.name + '-' + object.metadata.?labels[?'pod-template-hash'].orValue('')
          : owner.kind == params.spec.targetRef.kind && owner.name == params.spec.targetRef.name)
  variables:
    # Each container's own policy, or else the one for all.
    - name: policies
      expression: >-
        object.spec.containers.transformMapEntry(_, container, {string(container.name): dyn((
          params.spec.?resourcePolicy.?containerPolicies.orValue([]).filter(it, it.containerName == container.name)
          + params.spec.?resourcePolicy.?containerPolicies.orValue([]).filter(it, it.containerName == '*')
        )[?0].orValue({}))})
    # A Pod can come between a change of policy and the recommendation that follows it, so the policy is heeded here too.
    - name: targets
      expression: >-
        params.status.recommendation.containerRecommendations.transformMapEntry(_, it,
          it.containerName in variables.policies && variables.policies[it.containerName].?mode.orValue('') != 'Off',
          {string(it.containerName): dyn(it.target.transformMap(r, target,
            r in variables.policies[it.containerName].?controlledResources.orValue([r]),
            [variables.policies[it.containerName]].map(policy,
              policy.?maxAllowed[?r].optMap(most, quantity(string(dyn(most))).isLessThan(quantity(target))).orValue(false)
                ? string(dyn(policy.maxAllowed[r]))
                : policy.?minAllowed[?r].optMap(least, quantity(string(dyn(least))).isGreaterThan(quantity(target))).orValue(false)
                  ? string(dyn(policy.minAllowed[r])) : string(target))[0]))})
    # For each container that has a recommendation: its place, its old resources, the target, and whether limits follow.
    - name: containers
      expression: >-
        object.spec.containers.transformList(index, container, container.name in variables.targets, {
          'index': dyn(index),
          'name': dyn(container.name),
          'requests': dyn(container.?resources.?requests.orValue({})),
          'limits': dyn(container.?resources.?limits.orValue({})),
          'target': dyn(variables.targets[container.name]),
          'follow': dyn(variables.policies[container.name].?controlledValues.orValue('') != 'RequestsOnly')
        })
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        # A request may not pass a limit that stays. A limit that follows keeps its ratio to the request.
        expression: >-
          Object{
            metadata: Object.metadata{annotations: {
              'vpaObservedContainers': object.spec.containers.map(container, string(container.name)).join(', '),
              'vpaUpdates': 'Pod resources updated by ' + string(params.metadata.name) + ': ' + variables.containers.map(c,
                'container ' + string(c.index) + ': ' + (
                  ['cpu', 'memory'].filter(r, r in c.target).map(r, r + ' request')
                  + ['cpu', 'memory'].filter(r, r in c.target && c.follow && r in c.limits).map(r, r + ' limit')
                ).join(', ')).join('; ')
            }},
            spec: Object.spec{containers: variables.containers.map(c, Object.spec.containers{
              name: c.name,
              resources: Object.spec.containers.resources{
                requests: c.target.transformMap(r, target,
                  !c.follow && r in c.limits && quantity(c.limits[r]).isLessThan(quantity(target)) ? c.limits[r] : target),
                limits: c.target.transformMap(r, target, c.follow && r in c.limits,
                  quantity(c.requests[r]).asApproximateFloat() == 0.0 ? string(target)
                    : string(int(quantity(c.limits[r]).asApproximateFloat() / quantity(c.requests[r]).asApproximateFloat()
                        * quantity(target).asApproximateFloat() * (r == 'cpu' ? 1000.0 : 1.0) + 0.0001)) + (r == 'cpu' ? 'm' : ''))
              }
            })}
          }
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: { name: labrun-vpa }
spec:
  policyName: labrun-vpa
  paramRef: { selector: {}, parameterNotFoundAction: Allow }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: labrun-vpa-bounds }
spec:
  matchConstraints:
    resourceRules: [{ apiGroups: [autoscaling.k8s.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [verticalpodautoscalers] }]
  validations:
    - message: maxAllowed is lower than minAllowed
      expression: >-
        object.spec.?resourcePolicy.?containerPolicies.orValue([]).all(it, !has(it.minAllowed) || !has(it.maxAllowed)
          || it.minAllowed.all(r, !(r in it.maxAllowed) || !quantity(string(it.maxAllowed[r])).isLessThan(quantity(string(it.minAllowed[r])))))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: labrun-vpa-bounds }
spec: { policyName: labrun-vpa-bounds, validationActions: [Deny] }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: labrun-vpa-auto }
spec:
  matchConstraints:
    resourceRules: [{ apiGroups: [autoscaling.k8s.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [verticalpodautoscalers] }]
  validations:
    - message: updateMode "Auto" is deprecated; name the mode that you mean, such as "Recreate"
      expression: object.spec.?updatePolicy.?updateMode.orValue('') != 'Auto'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: labrun-vpa-auto }
spec: { policyName: labrun-vpa-auto, validationActions: [Warn] }
