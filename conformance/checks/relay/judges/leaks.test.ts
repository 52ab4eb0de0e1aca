import { Events } from '../scenario/events';
import { leaks } from './leaks';

test('names the logger of a leaking record, however late in the line it stands', () => {
  const event = new Events().next('E');
  const logger = 'org.hibernate.orm.jdbc.bind';
  const line = JSON.stringify({ message: event.payload.padEnd(900), logger_name: logger });
  expect(leaks([line], [event], 'any log')[0].observed).toContain(`logger_name "${logger}"`);
});
