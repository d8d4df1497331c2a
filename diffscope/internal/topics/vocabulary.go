package topics

import "github.com/testplan/testplan/internal/code/words"

// vocabularies holds, for each pitfall, the words of the code in which it arises.
// Words that any code uses, such as err, lock and config, are left to the signals.
var vocabularies = []struct {
	pitfall string
	words   words.List
}{
	{"lost-update", words.Of("cas compareand upsert overwrite conflict* merge* tombstone* mvcc optimistic etag")},
	{"stale-read", words.Of("stale cache cached readindex readonly visible visibility iter iterator tombstone* invalidate* seek")},
	{"replica-divergence", words.Of(`replica* follower* appendentry appendentries sendappend ae catchup truncate* propagat* psync
		resync term matchindex inflight* raft raftlog apply applied slave* standby diverg* checksum`)},
	{"linearizability-timing", words.Of("lineariz* readindex epoch fence* fencing barrier")},
	{"lost-ack", words.Of("ack acks acked acknowledg* puback confirm* reply deliver* redeliver* durable fsync gc garbage")},
	{"membership-race", words.Of(`member* voter* nonvoter learner* vote votes prevote elect* candidate* campaign quorum confchange
		reconfig* failover switchover rebalanc* ensemble stepdown promot* demot* leadership joint slot slots peers`)},
	{"crash-recovery", words.Of(`recover* restart* restor* replay* wal journal checkpoint* snapshot* snap persist* bootstrap*
		manifest aof rdb fsync crash* reopen startup rewind consistent hardstate stable unstable memtable compact* load`)},
	{"schema-migration", words.Of("migrat* schema* backfill column* ddl")},
	{"id-collision", words.Of("uuid ulid nextid newid idgen nonce allocate allocator generator seqnum")},
	{"change-feed-gap", words.Of("watch* feed changefeed cdc cursor revision rev resume subscriber* consumer* offsets")},
	{"cross-shard-atomicity", words.Of("txn transaction* rollback prepare shard* twophase abort")},
	{"clock-skew", words.Of("clock* skew drift wall monotonic timestamp* hlc")},
	{"auth-quota-divergence", words.Of("auth authn authenticat* credential* quota* jwt password acl permission* role roles")},
	{"lease-expiry", words.Of("lease* lessor ttl expir* renew* keepalive heartbeat* stalled extend* session*")},
	{"idempotency-cold-cache", words.Of("idempoten* dedup* duplicate* unique* seen")},
	{"head-of-line-block", words.Of("backpressure throttl* blocking flowcontrol semaphore backlog")},
	{"data-race", words.Of("atomic* volatile concurrent* recycl* refcount unref retain free async")},
	{"deadlock", words.Of("cond condvar latch wait waiter* blocked unblock* inprogress")},
	{"error-swallowed", words.Of("exception ignore* errno suppress*")},
	{"mixed-version", words.Of("version* compat* legacy upgrade* downgrade* protocol capa* encod* decod* marshal* unmarshal* serializ* deserializ*")},
	{"retry-storm", words.Of("retry retries retri* backoff reconnect* jitter attempt* redial")},
	{"resource-leak", words.Of("fd fds leak* descriptor dispose cleanup unlink pool")},
	{"shutdown-cancellation", words.Of("shutdown* close closed closing stop stopped stopping cancel* quit drain* graceful* terminat* interrupt*")},
	{"tenant-leak", words.Of("tenant* account* acc namespace* authoriz* authz isolation imports exports")},
	{"starvation", words.Of("priority priorities fair* starv* schedul* yield preempt* elect* campaign prevote")},
	{"config-default", words.Of("default defaults getenv")},
}
