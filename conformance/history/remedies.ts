const ACKNOWLEDGEMENTS: Partial<Record<string, string>> = {
  http: 'Over HTTP, only a 2xx answer is one.',
  kafka: "On Kafka, set acks=all and wait for each send's result.",
  rabbitmq: 'On RabbitMQ, turn publisher confirms on, publish with `mandatory`, and wait for each confirm.',
  nats: 'On NATS, publish through JetStream and wait for its acknowledgement.',
  redis: 'On Redis, wait for the reply to XADD.',
};

export const acknowledgementOf = (broker = ''): string =>
  ACKNOWLEDGEMENTS[broker] ?? 'Wait for it: publisher confirms on RabbitMQ, acks=all on Kafka.';

export const FIXES = {
  afterCommit:
    "Store every event in the caller's transaction, answer the caller only once that has committed, and mark only what was acknowledged. Whatever a writer leaves for later is lost with it.",
  oneTransaction:
    'Write the business row and its event in one transaction. List a table that is rightly written apart, such as an audit log, in append.http.unrelatedTables.',
  payload:
    'Carry the payload as the text that was appended, in UTF-8, and build every send from the stored row.',
  order:
    'Send in the order of a sequence, compared as a number, and hold an event back until every earlier one in its scope is acknowledged, however often that has failed.',
  givenUp:
    'Keep a failed event until it is delivered, or for as long as the promises on outages and poison say.',
  outsideTransaction:
    "Append on the caller's own connection, inside its transaction, and send only what has committed. An append on another connection survives a rollback.",
  duplicate:
    'Give each event one sender at a time, the writer included, and send it again only when its acknowledgement or its mark was lost.',
  inbox:
    "Insert the event's id into a table with a unique key, in the effect's own transaction, and skip the effect when it is there already.",
};
