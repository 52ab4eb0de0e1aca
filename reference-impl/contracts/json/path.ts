export type Segment = string | number;

const FIELD_NAME = /^[A-Za-z_$][\w$]{0,39}$/;

/** `$.lines[2].sku`. A key that does not look like a field name may be data, and is shown as `*`. */
export function formatPath(segments: readonly Segment[]): string {
  const step = (segment: Segment): string =>
    typeof segment === 'number' ? `[${segment}]` : `.${FIELD_NAME.test(segment) ? segment : '*'}`;
  return `$${segments.map(step).join('')}`;
}

export function pointerSegments(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((segment) => segment.replaceAll('~1', '/').replaceAll('~0', '~'));
}
