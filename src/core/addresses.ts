export function isLoopback({ hostname }: URL): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
}

/** Whether what is sent to an address crosses a network unencrypted. */
export function isExposed(url: URL): boolean {
  return url.protocol !== "https:" && !isLoopback(url);
}
