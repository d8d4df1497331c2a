package diffscope

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/planning/catalog"
)

const (
	everywhere = ".go .java .ts .js .rs .cc .c"
	// manualLocks leaves out Rust, whose locks are guards.
	manualLocks = ".go .java .cc"
)

// shape is a rule's fixture: statements that are framed in several languages, or whole files.
type shape struct {
	body, in, function string
	files              files
}

var shapes = map[string]shape{
	"lock-taken-twice": {body: "s.mu.lock(); «→s.mu.lock(); »s.put(key); s.mu.unlock();", in: ".go .cc",
		files: files{"g.rs": "fn f(&self) { let a = self.m.lock();\n«→let b = self.m.lock();\n»g(a); }"}},
	"lock-not-released": {body: "s.mu.lock(); «→if (s.full) { return x; }\n»s.put(key); s.mu.unlock();", in: manualLocks},
	"field-outside-lock": {files: files{
		"a.go": "package a\nfunc (s *S) Put() {\ns.mu.Lock()\ns.count = 1\ns.mu.Unlock()\n}\nfunc (s *S) Get() {\n«→use(s.count)\n»}\n",
		"a.py": "class S:\n    def put(self):\n        with self.lock:\n            self.count = 1\n    def get(self):\n        «pass→use(self.count)»\n",
	}},
	"lock-across-io": {body: "s.mu.lock(); s.put(key); «→s.file.fsync(); »s.mu.unlock();", in: manualLocks},
	"lock-removed":   {body: "«s.mu.lock(); →»s.put(key); «s.mu.unlock();→»", in: manualLocks},
	"lock-weakened": {files: files{
		"a.go": "package a\nfunc f() {\nmu.«Lock→RLock»()\ng()\n}\n", "a.rs": "fn f() { let a = m.«write→read»(); g(a); }\n",
	}},
	"lock-scope-narrowed": {body: "s.mu.lock(); s.take(key); «s.put(key); s.mu.unlock();→s.mu.unlock(); s.put(key);»", in: manualLocks},
	"lock-nested":         {body: "s.mu.lock(); «→s.inner.lock(); s.inner.unlock(); »s.mu.unlock();", in: manualLocks},
	"lock-scope-widened":  {body: "s.mu.lock(); s.take(key); «s.mu.unlock(); s.tell(key);→s.tell(key); s.mu.unlock();»", in: manualLocks},

	"waitgroup-add-in-task": {files: files{
		"a.go":   "package a\nfunc f() {\n«wg.Add(1)\n→»go func() {\n«→wg.Add(1)\n»g()\n}()\n}\n",
		"A.java": "class A { void f() {\n«phaser.register();\n→»pool.submit(() -> {\n«→phaser.register();\n»g(); }); } }\n",
	}},
	"store-after-cas":    {body: "s.top.compareAndSet(n, key); «→s.top.store(key);»"},
	"wakeup-removed":     {body: "s.put(key); «s.ready.notify();→»"},
	"flag-reset-changed": {body: "s.put(key); «s.inProgress = false;→»"},
	"made-concurrent": {files: files{
		"a.go": "package a\nfunc f() {\n«→go »s.flush(1)\n}\n", "a.ts": "async function f() {\n«await →»s.flush(1);\n}\n",
	}},
	"wait-removed": {body: "s.put(key); «s.workers.wait();→»"},
	"wait-added":   {body: "s.put(key); «→s.workers.wait();»"},
	"task-spawned": {files: files{
		"a.go": "package a\nfunc f() {\ng()\n«→go s.sweep()\n»}\n", "a.rs": "fn f() {\ng();\n«→thread::spawn(|| sweep());\n»}\n",
	}},
	"work-limit-removed": {body: "s.put(key); «s.runtime.yieldNow();→»"},

	"heartbeat-changed": {body: "s.put(key); «s.renewLease(key);→»"},
	"timer-changed":     {body: "s.put(key); «s.timer.reset(n);→»"},
	"cancel-removed":    {body: "s.put(key); «s.job.cancel();→»"},
	"close-removed":     {body: "s.put(key); «s.file.close();→»"},
	"close-moved":       {body: "«s.drain(key); s.file.close();→s.file.close(); s.drain(key);»"},
	"close-skipped":     {body: "f = s.open(key); s.put(key); s.take(n); «→if (s.full) { return x; }\n»f.close();", in: ".go .java .ts .cc .c"},
	"ownership-changed": {body: "s.put(key); «→s.op.recycle();»"},

	"ack-before-durable":     {body: "«s.persist(key); s.reply(key);→s.reply(key); s.persist(key);»"},
	"sync-removed":           {body: "s.put(key); «s.file.sync();→»"},
	"marker-apart-from-data": {body: "«→s.saveAppliedIndex(n); »s.apply(key);"},
	"transaction-split":      {body: "«s.db.begin(); →»s.put(key); s.put(n);"},
	"write-order-changed":    {body: "«s.writeData(key); s.rename(n);→s.rename(n); s.writeData(key);»"},
	"marker-changed":         {body: "s.commitIndex = «n→s.last»;"},
	"deletion-changed":       {body: "s.log.truncate(«n→s.last»);"},
	"invalidation-removed":   {body: "s.put(key); «s.cache.evict(key);→»"},

	"error-dropped": {files: files{
		"a.go": "package a\nfunc f() error {\n«if err := s.put(1); err != nil {\nreturn err\n}→s.put(1)»\nreturn nil\n}\n",
		"a.rs": "fn f() -> R {\n«s.put(1)?;→let _ = s.put(1);»\nOk(())\n}\n",
		"a.py": "def f():\n    try:\n        put()\n    except OSError:\n        «raise→pass»\n",
	}},
	"error-made-conditional": {body: "if (err != null«→ && n > 1») { return err; }\ns.put(key);", in: ".go .java .ts .cc"},
	"error-added":            {body: "if (s.full) { «s.grow(n);→return ErrNoSpace;» }\ns.put(key);", in: ".go .java .ts .cc"},
	"assertion-added":        {body: "«→assertThat(n > 0); »s.put(key);"},
	"backoff-removed": {files: files{
		"a.go": "package a\nfunc retry() {\nfor {\ng()\n«time.Sleep(d)\n→»}\n}\n", "a.py": "def retry():\n    while True:\n        g()\n«        time.sleep(d)\n→»",
	}},
	"token-minted-in-retry": {files: files{
		"a.go": "package a\nfunc f() {\n«id := newID()\n→»for attempt := range 3 {\n«→id := newID()\n»send(id)\n}\n}\n",
		"a.py": "def f():\n«    id = new_id()\n→»    for attempt in range(3):\n«→        id = new_id()\n»        send(id)\n",
	}},
	"retry-added": {body: "s.put(key); «→s.retryLater(key);»"},

	"epoch-check-changed":   {body: "if (key.term «<→!=» s.term) { return x; }\ns.put(key);"},
	"quorum-check-changed":  {body: "if (n < «s.quorum→s.quorum / 2») { return x; }\ns.put(key);"},
	"leader-check-changed":  {body: "«if (!s.isLeader) { return x; }\n→»s.put(key);"},
	"access-check-changed":  {body: "«if (!key.permitted) { return x; }\n→»s.put(key);"},
	"dedup-check-changed":   {body: "«if (key.duplicate) { return x; }\n→»s.put(key);"},
	"tenant-scope-dropped":  {body: "s.put(«s.tenant, →»key);"},
	"cursor-changed":        {body: "s.cursor = n«→ + 1»;"},
	"wall-clock-used":       {body: "s.put(key); «→s.deadline = clock.currentTimeMillis() + n;»"},
	"id-allocation-changed": {body: "s.put(key); «→s.nextID = 0;»"},
	"encoding-changed":      {body: "buf.writeInt(n); «→buf.writeLong(key);»", function: "encode"},

	"default-changed":    {body: "s.timeout = «5→50»;"},
	"zero-value-changed": {body: "if (key.id «>=→>» 0) { s.put(key); }"},
	"container-type-changed": {files: files{
		"a.go": "package a\ntype S struct {\njobs «[]Job→map[int]Job»\n}\n", "A.java": "class A {\n«List→Set»<Job> jobs;\n}\n",
	}},
	"integer-narrowed": {files: files{
		"a.go": "package a\ntype S struct {\nseq «uint64→uint32»\n}\n", "a.rs": "struct S {\nseq: «u64→u32»,\n}\n",
	}},
	"return-changed":      {body: "s.put(key); return «true→false»;"},
	"state-write-removed": {body: "«s.last = key; →»s.put(s.last);"},

	"guard-removed":         {body: "«if (s.closed) { return x; }\n→»s.put(key);"},
	"guard-loosened":        {body: "if (s.closed«→ && s.empty») { return x; }\ns.put(key);"},
	"guard-widened":         {body: "if (s.closed«→ || s.empty») { return x; }\ns.put(key);"},
	"boundary-changed":      {body: "if (n «>→>=» s.last) { s.put(key); }"},
	"early-exit-added":      {body: "«→if (s.empty) { return x; }\n»s.put(key);"},
	"step-made-conditional": {body: "«s.put(key);→if (s.dirty) { s.put(key); }»"},
	"condition-changed":     {body: "if (s.a «&&→||» s.b) { s.put(key); }"},

	"format-incompatible": {files: files{
		"a.proto": "message A { «int32→string» a = 1; }\n", "a.go": "package a\ntype A struct {\nB int `json:\"«b→c»\"`\n}\n",
		"a.rs": "enum EntryType {\nA,\n«→New,\n»B,\n}\n",
	}},
	"table-changed":               {files: files{"db/2.sql": "«→ALTER TABLE jobs DROP COLUMN tags;»"}},
	"constraint-without-backfill": {files: files{"db/2.sql": "«→ALTER TABLE jobs ALTER COLUMN tags SET NOT NULL;»"}},
	"migration-blocks-writes":     {files: files{"db/2.sql": "«→CREATE INDEX by_tag ON jobs (tags);»"}},
	"setting-changed":             {files: files{"store.toml": "sync = «true→false»\n", "store.yml": "sync: «true→false»\n"}},
}

func TestEverySignalFiresOnItsShapeInEachLanguage(t *testing.T) {
	for _, rule := range SignalRules() {
		t.Run(rule.ID, func(t *testing.T) {
			t.Parallel()
			shape, edited := shapes[rule.ID], files{}
			for name, text := range shape.files {
				edited[name] = text
			}
			for extension := range strings.FieldsSeq(cmp.Or(shape.in, everywhere)) {
				if shape.body != "" {
					edited["store"+extension] = method(extension, cmp.Or(shape.function, "update"), shape.body)
				}
			}
			if len(edited) == 0 {
				t.Fatal("the rule has no fixture")
			}
			scope := scopeOf(t, edited)
			for name := range edited {
				in := slices.DeleteFunc(slices.Clone(scope.Signals), func(s Signal) bool { return s.Path != name })
				if !slices.ContainsFunc(in, func(s Signal) bool { return s.ID == rule.ID && s.Line > 0 && s.Detail != "" }) {
					t.Errorf("%s: got %+v", name, in)
				}
			}
		})
	}
}

func TestOrdinaryEditsRaiseNoSignal(t *testing.T) {
	for name, body := range map[string]string{
		"a new call":        "s.put(key); «→s.count(key);»",
		"work under a lock": "s.mu.lock(); s.put(key); «→s.put(n); »s.mu.unlock();",
		"another close":     "s.put(key); «s.file.close();→s.file.closeQuietly();»",
		"a null check":      "«→if (key == null) { return x; }\n»s.put(key);",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			edited := files{}
			for extension := range strings.FieldsSeq(everywhere) {
				edited["store"+extension] = method(extension, "update", body)
			}
			if scope := scopeOf(t, edited); len(scope.Signals) > 0 || len(scope.Symbols) != len(edited) {
				t.Errorf("got %+v in %d symbols", scope.Signals, len(scope.Symbols))
			}
		})
	}
}

func TestEveryPitfallIsReachable(t *testing.T) {
	reachable := map[string]bool{}
	for _, rule := range SignalRules() {
		for _, id := range rule.Pitfalls {
			if _, known := catalog.Default().Pitfall(id); !known {
				t.Errorf("%s names the unknown pitfall %s", rule.ID, id)
			}
			reachable[id] = true
		}
	}
	for _, pitfall := range catalog.Default().Pitfalls {
		if !reachable[pitfall.ID] {
			t.Errorf("no signal points at %s", pitfall.ID)
		}
	}
}
