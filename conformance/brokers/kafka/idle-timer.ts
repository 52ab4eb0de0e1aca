// @ts-expect-error -- kafkajs has no types for its own parts.
import RequestQueue from 'kafkajs/src/network/requestQueue';

interface Queue {
  pending: unknown[];
  scheduleCheckPendingRequests: (this: Queue) => void;
}

// Spares the suite's client a timer that spins while idle. The reference sender, which the suite may not import, does the same.
const { prototype } = RequestQueue as { prototype: Queue };
const schedule = prototype.scheduleCheckPendingRequests;
prototype.scheduleCheckPendingRequests = function () {
  if (this.pending.length > 0) schedule.call(this);
};
