// What `npm start` certifies: the reference implementation, as each kind of subject.
export default {
  // One key for each suite.
};
