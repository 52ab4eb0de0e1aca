// @ts-expect-error -- kafkajs has no types for its own parts.
import RequestQueue from 'kafkajs/src/network/requestQueue';

interface Queue {
  pending: unknown[];
  scheduleCheckPendingRequests: (this: Queue) => void;
}

// Each connection of kafkajs 2.2.4 looks at its empty queue every millisecond, on a timer whose negative delay Node 24
// warns of. A request that has to wait sets the timer itself, so an empty queue needs none.
const { prototype } = RequestQueue as { prototype: Queue };
const schedule = prototype.scheduleCheckPendingRequests;
prototype.scheduleCheckPendingRequests = function () {
  if (this.pending.length > 0) schedule.call(this);
};
