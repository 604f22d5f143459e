/** Whether what is sent to an address crosses a network unencrypted. */
export function isExposed({ protocol, hostname }: URL): boolean {
  return protocol === "http:" && !/^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
}
