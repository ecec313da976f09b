/** The topic or queue that a .NET endpoint address such as `rabbitmq://host/vhost/orders?durable=true` ends in. */
export function endpointName(address: string | null): string | null {
  const last = address?.split('?')[0]?.split('/').at(-1)
  try {
    return last ? decodeURIComponent(last) : null
  } catch {
    return null
  }
}
