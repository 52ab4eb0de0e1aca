import { loadSchema } from '../../../fixtures/contracts/evidence/load-schema';
import { FORMATS } from './formats';

const CASES = {
  'date-time': [
    ['2024-02-29t23:59:59.123456789z', '2017-01-01T00:59:60+01:00'],
    ['2026-01-02 03:04:05Z', '2026-01-02T03:04:05', '2026-01-02T03:04:05Z\n'],
  ],
  date: [
    ['2000-02-29', '0004-02-29'],
    ['1900-02-29', '2026-04-31', '2026-1-02'],
  ],
  time: [
    ['23:59:60Z', '18:29:60-05:30'],
    ['12:00:60Z', '24:00:00Z', '03:04:05+0100'],
  ],
  duration: [
    ['P1Y2M3DT4H5M6S', 'P2W'],
    ['P', 'P1DT', 'P1W1D'],
  ],
  uuid: [['7F3A1C52-9D0E-4B6F-8A21-3C5D7E9F0B14'], ['urn:uuid:7f3a1c52-9d0e-4b6f-8a21-3c5d7e9f0b14']],
  email: [
    ['a+b@example.com', '"a b@c"@example.com', 'a@[IPv6:::1]'],
    ['a..b@example.com', 'a@-example.com', 'a@[1.2.3]'],
  ],
  uri: [
    ['https://me@[::1]:80/a%20b?c#d', 'urn:a:b'],
    ['//example.com', 'https://example.com/%zz', 'https://example.com:port'],
  ],
  'uri-reference': [
    ['', '../a#b'],
    ['a b', '#a#b'],
  ],
  ipv4: [['192.0.2.1'], ['192.0.2.01', '192.0.2']],
  ipv6: [['::ffff:192.0.2.1'], ['fe80::1%eth0', '1::2::3']],
  'json-pointer': [
    ['', '/a~1b/'],
    ['a', '/~2'],
  ],
  'relative-json-pointer': [
    ['0#', '12/a'],
    ['01', '/a'],
  ],
};

test.each(Object.keys(FORMATS))('%s is asserted by its grammar', (format) => {
  const [valid, invalid] = CASES[format];
  const validate = loadSchema({ format });
  expect([...valid, ...invalid].filter((text) => validate(JSON.stringify(text)))).toEqual(valid);
});
