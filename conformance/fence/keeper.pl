# The parent of one subject. The kernel hands it each connect() that the subject or any descendant makes, and it
# asks the suite. It adopts every orphan, and ends them all when the suite's end of descriptor 3 closes.
#
# It is in Perl because Node cannot make these system calls, and needs no module. kept-group.ts is the other end.
use strict;

# A subject that listens on the fixed port gets the free one instead.
my ($arch, $mode, $fixed_port, $free_port) = @ARGV;
my @names = qw(audit prctl seccomp ioctl sigprocmask signalfd getxattr setsid connect sendto sendmsg sendmmsg bind);
my %numbers = (
  x64   => [0xc000003e, 157, 317, 16, 14,  289, 191, 112, 42,  44,  46,  307, 49],
  arm64 => [0xc00000b7, 167, 277, 29, 135, 74,  8,   157, 203, 206, 211, 269, 200],
);
my %sys;
@sys{@names} = @{ $numbers{$arch} // die "it does not know the processor $arch\n" };

my ($SET_PDEATHSIG, $SET_CHILD_SUBREAPER, $SET_NO_NEW_PRIVS) = (1, 36, 38);
my ($NOTIF_RECV, $NOTIF_SEND, $CONTINUE) = (0xc0502100, 0xc0182101, 1);
my ($ENOENT, $ENOSYS, $EOPNOTSUPP, $SIGKILL, $SIGTERM, $SIGCHLD, $WNOHANG) = (2, 38, 95, 9, 15, 17, 1);
my ($listener, $suite, $subject);

# Filters this process, which connects to nothing, and so all that it starts.
sub raise_fence {
  my ($LOAD, $IF_EQUAL, $IF_SET, $RETURN) = (0x20, 0x15, 0x45, 0x06);
  my ($ALLOW, $ASK, $FAIL, $IO_URING_SETUP, $MSG_FASTOPEN) = (0x7fff0000, 0x7fc00000, 0x50000, 425, 0x20000000);
  # A test skips the first number of steps if it holds, and otherwise the second.
  my $fast_open = sub {
    my ($call, $flags_argument) = @_;
    return [$IF_EQUAL, 0, 4, $sys{$call}], [$LOAD, 0, 0, 16 + 8 * $flags_argument], [$IF_SET, 0, 1, $MSG_FASTOPEN],
      [$RETURN, 0, 0, $FAIL | $EOPNOTSUPP], [$RETURN, 0, 0, $ALLOW];
  };
  my @steps = (
    [$LOAD, 0, 0, 4], [$IF_EQUAL, 1, 0, $sys{audit}], [$RETURN, 0, 0, $FAIL | $ENOSYS],
    [$LOAD, 0, 0, 0], [$IF_EQUAL, 0, 1, $sys{connect}], [$RETURN, 0, 0, $ASK],
    $fixed_port ? ([$IF_EQUAL, 0, 1, $sys{bind}], [$RETURN, 0, 0, $ASK]) : (),
    # io_uring and TCP Fast Open connect without connect(). They fail as on a kernel without them.
    [$IF_EQUAL, 0, 1, $IO_URING_SETUP], [$RETURN, 0, 0, $FAIL | $ENOSYS],
    $fast_open->('sendto', 3), $fast_open->('sendmsg', 2), $fast_open->('sendmmsg', 3),
    [$RETURN, 0, 0, $ALLOW],
  );
  my $filter = join '', map { pack 'SCCL', @$_ } @steps;
  my $program = pack 'S x6 P', scalar @steps, $filter;
  my ($SET_MODE_FILTER, $SPEC_ALLOW, $NEW_LISTENER, $WAIT_KILLABLE) = (1, 4, 8, 32);
  syscall $sys{prctl}, $SET_NO_NEW_PRIVS, 1, 0, 0, 0;
  # The last flag, from Linux 5.19, keeps signals from interrupting a connect() that awaits its answer.
  for my $flags ($WAIT_KILLABLE, 0) {
    $listener = syscall $sys{seccomp}, $SET_MODE_FILTER, $SPEC_ALLOW | $NEW_LISTENER | $flags, $program;
    return if $listener >= 0;
  }
  die "the kernel refuses a seccomp listener ($!)\n";
}

sub answer {
  my ($id, $errno) = @_;
  my $response = pack 'H16 q l L', $id, 0, -$errno, $errno ? 0 : $CONTINUE;
  return syscall $sys{ioctl}, $listener, $NOTIF_SEND, $response;
}

sub ask_about_connect {
  my $request = "\0" x 80;
  return if syscall($sys{ioctl}, $listener, $NOTIF_RECV, $request) < 0;
  my ($id, $thread, $call, $socket, $pointer, $length) = unpack 'H16 L x4 l x12 l x4 Q L', $request;
  # Root in a container may look into another user's process only as that user.
  my ($uid, $gid) = $< == 0 ? (stat "/proc/$thread")[4, 5] : ();
  local $) = $gid if $gid;
  local $> = $uid if $uid;
  my ($file, $attribute, $protocol) = ("/proc/$thread/fd/$socket", 'system.sockprotoname', "\0" x 32);
  syscall $sys{getxattr}, $file, $attribute, $protocol, 32;
  # Name lookups and route probes connect datagram sockets.
  return answer($id, 0) if $protocol =~ /^(UDP|PING|NETLINK)/;
  my ($memory, $address);
  sysread $memory, $address, $length < 128 ? $length : 128
    if open($memory, $fixed_port ? '+<' : '<', "/proc/$thread/mem") && sysseek $memory, $pointer, 0;
  my ($family, $port) = unpack 'S n', $address;
  my $is_loopback = $address =~ /^(\x02\0..\x7f|\x0a\0.{6}\0{10}(\0{5}\x01|\xff\xff\x7f))/s;
  if ($fixed_port && $port == $fixed_port && ($call == $sys{bind} ? $family == 2 || $family == 10 : $is_loopback)) {
    substr $address, 2, 2, pack 'n', $free_port;
    return answer($id, $EOPNOTSUPP) if !(sysseek($memory, $pointer + 2, 0) && syswrite $memory, $address, 2, 2);
  }
  return answer($id, 0) if $call == $sys{bind};
  syswrite $suite, "connect $id $thread " . unpack('H*', $address) . "\n";
}

# Signals each descendant, except those of one process group.
sub signal_all {
  my ($signal, $except) = @_;
  my (%children, %group);
  opendir my $all, '/proc';
  for my $pid (grep { /^\d+$/ } readdir $all) {
    open my $stat, '<', "/proc/$pid/stat" or next;
    my ($parent, $group) = join('', <$stat>) =~ /.*\) \S (\d+) (\d+)/s or next;
    push @{ $children{$parent} }, $pid;
    $group{$pid} = $group;
  }
  my @found = @{ $children{$$} // [] };
  while (my $pid = shift @found) {
    kill $signal, $pid if $group{$pid} != $except;
    push @found, @{ delete $children{$pid} // [] };
  }
}

# Exits once no descendant is left.
sub reap {
  my ($pid, $status);
  while (($pid = waitpid -1, $WNOHANG) > 0) { $status = $? if $pid == $subject }
  syswrite $suite, "ended $status " . ($pid < 0 ? 'last' : 'first') . "\n" if defined $status;
  exit if $pid < 0;
}

sub end_all {
  for (my $pause = 0.001; ; $pause *= 1.5) {
    reap();
    signal_all($SIGKILL, 0);
    select undef, undef, undef, $pause;
  }
}

exit if $mode eq 'load';
raise_fence() if $mode ne 'open';
if ($mode eq 'probe') {
  answer('0' x 16, 0);
  die "it needs Linux 5.5 or later\n" if $! != $ENOENT;
  my $child = fork || do { sleep 5; exit };
  my $problem = open(my $memory, '<', "/proc/$child/mem") ? '' : "a process may not read its child's memory ($!)\n";
  kill $SIGKILL, $child;
  waitpid $child, 0;
  $problem ? die $problem : exit;
}

open $suite, '+<&=', 3 or die "descriptor 3: $!\n";
my $heard = '';
sysread $suite, $heard, 65536, length $heard or exit until $heard =~ s/^(.*)\n//;
my ($count, @environment) = split /\0/, pack('H*', $1), -1;
my @command = splice @environment, 0, $count;

syscall $sys{prctl}, $SET_CHILD_SUBREAPER, 1, 0, 0, 0;
# It closes on exec, and otherwise carries the error.
pipe my $outcome, my $failure;
$subject = fork // die "fork: $!\n";
if (!$subject) {
  close $suite;
  syscall $sys{setsid};
  syscall $sys{prctl}, $SET_PDEATHSIG, $SIGKILL, 0, 0, 0;
  %ENV = map { split /=/, $_, 2 } @environment;
  exec { $command[0] } @command;
  syswrite $failure, 0 + $!;
  exit 127;
}
$SIG{PIPE} = 'IGNORE';
my $mask = pack 'Q', 1 << $SIGCHLD - 1 | 1 << $SIGTERM - 1;
syscall $sys{sigprocmask}, 0, $mask, 0, 8;
open my $signals, '<&=', syscall $sys{signalfd}, -1, $mask, 8, 0;
close $_ for $failure, \*STDOUT, \*STDERR;
my $errno = <$outcome>;
syswrite $suite, $errno ? "failed $errno\n" : "started $subject\n";

my $watched = '';
vec($watched, $_, 1) = 1 for fileno $suite, fileno $signals, $listener // ();
while (1) {
  while ($heard =~ s/^(\w+) (\w+) (\d+)\n//) { $1 eq 'answer' ? answer("$2", "$3") : signal_all("$2", "$3") }
  reap();
  select(my $ready = $watched, undef, undef, undef) > 0 or next;
  ask_about_connect() if defined $listener && vec $ready, $listener, 1;
  end_all() if vec($ready, fileno $suite, 1) && !sysread $suite, $heard, 65536, length $heard;
  next if !vec $ready, fileno $signals, 1;
  sysread $signals, my $signal, 128;
  end_all() if unpack('L', $signal) == $SIGTERM;
}
