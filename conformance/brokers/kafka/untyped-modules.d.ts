declare module 'kafkajs-snappy' {
  export default function codec(): unknown;
}

declare module 'lz4js' {
  export function decompress(frame: Uint8Array): Uint8Array;
}
