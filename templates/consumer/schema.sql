-- The effect: one row each time that an event is applied. Nothing here stops a second one.
CREATE TABLE shipment (
  id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  event_id text NOT NULL,
  order_id text NOT NULL
);

-- The inbox. The sample in TypeScript has the package make its own.
CREATE TABLE handled_event (event_id text PRIMARY KEY);

CREATE TABLE unreadable_message (
  topic            text,
  partition_number integer,
  record_offset    bigint,
  value            bytea,
  PRIMARY KEY (topic, partition_number, record_offset)
);
