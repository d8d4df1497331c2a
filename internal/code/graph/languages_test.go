package graph

import "testing"

func TestGoLinks(t *testing.T) {
	checkLinks(t, files{
		"go.mod": "module example.com/db\n",
		"wal/wal.go": `package wal
type Disk interface {
	Sync(force bool) error
	Name() string
}
type Log struct{ Size int }
func Open() (n int, log *Log, err error) { return }
func (l *Log) Add(n int) {}
func (l *Log) Close() {}
`,
		"wal/disks.go": `package wal
type File struct{}
func (File) Sync(force bool) error { return nil }
func (File) Name() string { return "" }
type Clock struct{}
func (Clock) Sync(force bool) error { return nil }
`,
		"other/wal/wal.go": "package wal\nfunc Open() {}\n",
		"store.go": `package db
import (
	"os"
	"sync"
	"example.com/db/wal"
)
type Store struct {
	*wal.Log
	wg   sync.WaitGroup
	disk wal.Disk
	logs map[string][]*wal.Log
}
func flush() {}
func (s *Store) run(v any, ch chan *wal.Log) {
	s.wg.Add(1) // → Store.wg
	s.Add(s.Size) // → Log.Add Log.Size
	s.disk.Sync(true) // → Store.disk Disk.Sync Disk>File.Sync
	_, log, _ := wal.Open() // → Open
	log.Close() // → Log.Close
	if log, _ := os.Open(""); true { // →
		log.Close() // →
	}
	defer log.Close() // → Log.Close
	for _, l := range s.logs["a"] { l.Close() } // → Store.logs Log.Close
	v.(*wal.Log).Close() // → Log.Close
	switch v := v.(type) {
	case *wal.Log: v.Close() // → Log.Close
	case *os.File: v.Close() // →
	}
	next := <-ch; next.Close() // → Log.Close
	made := &wal.Log{Size: 1}; made.Close() // → Log.Size Log.Close
	go each(flush) // → flush
	each(func(flush func()) { flush() }) // →
}
`,
		"store_test.go": "package db\nfunc TestRun(t *testing.T) {\n\tnew(Store).run(nil, nil) // → Store.run\n}\n",
	})
}

func TestRustLinks(t *testing.T) {
	checkLinks(t, files{
		"wal/Cargo.toml": "[package]\nname = \"db-wal\"\n",
		"wal/src/lib.rs": "mod log;\nmod more;\npub use log::{Disk, Log};\n",
		"wal/src/log.rs": `pub trait Disk { fn sync(&self); }
pub struct Log { pub len: u64 }
impl Log {
    pub fn open() -> Result<Self, Error> { todo!() }
    pub fn len(&self) -> u64 { 0 }
    pub fn sync(&self) {}
}`,
		"wal/src/more.rs": `use crate::log::*;
pub struct File;
impl Disk for File { fn sync(&self) {} }
impl Log { pub fn push(&self) {} }`,
		"db/src/lib.rs": `use db_wal::{Disk, Log};
use std::fs::File;
struct Store<D> { log: Arc<Mutex<Log>>, logs: Vec<Log>, disk: D, spare: Option<Box<dyn Disk>> }
impl<D: Disk> Store<D> {
    fn run(&self, disk: D, file: File) {
        self.log.lock().unwrap().push(); // → Store.log Log.push
        self.logs.push(x); // → Store.logs
        for log in self.logs.iter() { log.len(); log.len; } // → Store.logs Log.len Log.len
        let log = Log::open()?; // → Log.open
        assert!(log.len() > 0); // → Log.len
        disk.sync(); // → Disk.sync Disk>File.sync
        if let Some(d) = &self.spare { d.sync() } // → Store.spare Disk.sync Disk>File.sync
        file.sync(); // →
        each(|log| log.push()); // →
        Self::stop(); // → Store.stop
    }
    fn stop() {}
}
#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn stops() {
        Store::stop(); // → Store.stop
    }
}`,
	})
}

func TestJavaLinks(t *testing.T) {
	checkLinks(t, files{
		"src/wal/Disk.java": "package wal;\npublic interface Disk {\n  void sync();\n}\n",
		"src/wal/Base.java": "package wal;\npublic abstract class Base implements Disk {\n  public void close() {}\n}\n",
		"src/wal/Ssd.java":  "package wal;\npublic class Ssd extends Base {\n  public void sync() {}\n}\n",
		"src/wal/Tape.java": "package wal;\npublic class Tape extends Base {\n  public void close() {}\n}\n",
		"src/db/Clock.java": "package db;\nclass Clock {\n  void sync() {}\n  void add(int n) {}\n  void add() {}\n}\n",
		"src/db/Store.java": `package db;
import java.util.List;
import wal.*;
class Store {
  Disk disk;
  List<Clock> clocks;
  void stop() {}
  void run(Ssd ssd, Base base, Object o) {
    disk.sync(); // → Store.disk Disk.sync Disk>Ssd.sync
    ssd.close(); // → Base.close
    base.close(); // → Base.close Base>Tape.close
    this.clocks.add(null); // → Store.clocks
    clocks.get(0).add(1); // → Store.clocks Clock.add
    var disk = new Clock(); disk.sync(); // → Clock.sync
    ((Clock) o).sync(); // → Clock.sync
    each(c -> c.sync()); // →
    new Thread() { public void stop() {} }; // →
  }
  class Inner {
    void run() {
      stop(); // → Store.stop
    }
  }
}`,
	})
}

func TestPythonLinks(t *testing.T) {
	checkLinks(t, files{
		"db/__init__.py":     "",
		"db/wal/__init__.py": "from .log import Log\n",
		"db/wal/log.py": `class Log:
    def __init__(self):
        self.size = 0
    def close(self): pass
class Mirror(Log):
    def close(self):
        self.size = 1 # → Log.size
        super().close() # → Log.close
def repair(): pass
`,
		"db/store.py": `import os
from db.wal import Log, log as logs
class Store:
    def __init__(self, spare: Optional["Log"]):
        self.log = Log() # → Store.log Log.__init__
        self.spare = spare
    @property
    def mirror(self) -> logs.Mirror: pass
    def run(self, unknown, many: List[Log]):
        self.log.close() # → Store.log Log.close Log>Mirror.close
        self.spare.size # → Store.spare Log.size
        self.mirror.close() # → Store.mirror Mirror.close
        [l.size for l in many] # → Log.size
        unknown.close() # →
        os.close(1) # →
        logs.repair() # → repair
`,
	})
}

func TestTypeScriptLinks(t *testing.T) {
	checkLinks(t, files{
		"src/wal/index.ts": "export * from './log'\n",
		"src/wal/log.ts": `export interface Disk { sync(): void }
export class Log implements Disk {
  sync() {}
}
export async function openLog(): Promise<Log> { return x }
`,
		"src/store.ts": `import { Disk, Log, openLog } from './wal'
import { open } from 'fs'
export class Store {
  logs: Log[] = []
  constructor(private disk: Disk) {}
  async run(other) {
    this.disk?.sync() // → Store.disk Disk.sync Disk>Log.sync
    const log = await openLog(); log.sync() // → openLog Log.sync
    for (const l of this.logs) l.sync() // → Store.logs Log.sync
    open() // →
    other.sync() // →
  }
}`,
	})
}

func TestJavaScriptLinks(t *testing.T) {
	checkLinks(t, files{
		"log.js":  "class Log {\n  sync() {}\n}\nmodule.exports = Log\n",
		"util.js": "exports.repair = function () {}\nfunction open() {}\n",
		"store.js": `const Log = require('./log')
const { repair: fix } = require('./util')
const util = require('./util')
class Store {
  start() { this.log = new Log() }
  run(other) {
    this.log.sync() // → Store.log Log.sync
    util.repair() // → repair
    other.sync(); open() // →
  }
}`,
	})
}

func TestCLinks(t *testing.T) {
	checkLinks(t, files{
		"db.h": `typedef struct log log;
struct log { int size; };
typedef struct peer_s { int size; log *wal; } peer;
extern peer leader;
log *open_log(void);`,
		"log.c": "#include \"db.h\"\npeer leader;\nlog *open_log(void) { return 0; }\nstatic void flush(void) {}\n",
		"store.c": `#include "db.h"
void run(struct peer_s *p, struct stat *st, void *v) {
    p->wal->size = leader.size; // → peer.wal log.size peer.size
    st->size; // →
    open_log()->size; // → open_log log.size
    ((log *)v)->size; // → log.size
    flush(); // →
}`,
	})
}

func TestCPPLinks(t *testing.T) {
	checkLinks(t, files{
		"wal.h": `namespace db {
class Disk {
 public:
  virtual void Sync() = 0;
};
class Log {
 public:
  void Sync();
  int size();
};
void Repair();
}`,
		"wal.cc": "namespace db {\nvoid Log::Sync() {}\nint Log::size() { return 0; }\nvoid Repair() {}\n}\n",
		"ssd.cc": "class Ssd : public Disk {\n  void Sync() override {}\n};\n",
		"store.cc": `class Store {
  std::unique_ptr<db::Log> log_;
  std::vector<Log> logs_;
  void Run(Disk* disk);
};
void Store::Run(Disk* disk) {
  log_->Sync(); // → Store.log_ Log.Sync
  logs_.size(); // → Store.logs_
  for (auto& log : logs_) log.size(); // → Store.logs_ Log.size
  disk->Sync(); // → Disk.Sync Disk>Ssd.Sync
  auto made = std::make_shared<Log>(); made->Sync(); // → Log.Sync
  db::Repair(); // → Repair
  other::Repair(); // →
}`,
	})
}
