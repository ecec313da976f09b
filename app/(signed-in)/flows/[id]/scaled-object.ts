import type { FlowDetailView } from '@/lib/services/flows/view.ts'

type Scaled = Pick<FlowDetailView, 'id' | 'source' | 'group' | 'queue' | 'consumers'> & { partitions: unknown[] }

/** A broker's name goes in only as a DNS label or percent-encoded, so it cannot change the manifest's structure. */
export function scaledObject(flow: Scaled, origin: string, consumersPerReplica: number): string {
  const label = (flow.group ?? flow.queue ?? '').toLowerCase().replace(/[^a-z0-9]+/g, '-')
  // KEDA names its HPA after this, within 63 characters.
  const name = label.slice(0, 50).replace(/^-|-$/g, '') || 'consumer'
  const { source, group } = flow
  const query = new URLSearchParams({ ...(group && { source, group }), consumersPerReplica: `${consumersPerReplica}` })
  const most = Math.max(flow.partitions.length, 4 * (flow.consumers ?? 0)) / consumersPerReplica
  return `apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: "${name}"
spec:
  scaleTargetRef:
    name: "${name}" # your Deployment
  minReplicaCount: 1
  maxReplicaCount: ${Math.max(10, Math.ceil(most))}
  triggers:
    - type: metrics-api
      metricType: AverageValue
      metadata:
        url: "${origin}/api/v1/${group ? 'replicas' : `flows/${flow.id}/replicas`}?${query}"
        valueLocation: desiredReplicas
        targetValue: "1"
        authMode: bearer
      authenticationRef:
        name: lagwise
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: lagwise
spec:
  secretTargetRef:
    - { parameter: token, name: lagwise-token, key: token }
`
}
