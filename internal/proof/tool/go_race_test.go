package tool

import "testing"

func TestRaceMessage(t *testing.T) {
	const logged = "log_test.go:9: started\ntesting.go:1712: race detected during execution of test\n"
	const write = `Write at 0x00c000124090 by goroutine 8:
  runtime.mapassign_faststr()
      /opt/go/1.25/x64/src/internal/runtime/maps/runtime_faststr.go:263 +0x0
  example.com/store/wal.(*Log).Put()
      /my work/wal/log.go:12 +0x64
  example.com/store/wal.TestPut.func1()
      /my work/wal/log_test.go:14 +0x12

`
	const created = `
Goroutine 8 (running) created at:
  example.com/store/wal.TestPut()
      /my work/wal/log_test.go:13 +0x104
`
	for previous, want := range map[string]string{
		`Previous read at 0x00c000124090 by main goroutine:
  container/list.(*List).Len()
      /usr/lib/go/src/container/list/list.go:66 +0x0
  example.org/lru.(*Cache).Len()
      /cache/mod/example.org/lru@v1.2.0/lru.go:40 +0x1c
  store.Size()
      /my work/size.go:30 +0x2c
`: "previous read at /my work/size.go:30",
		`Previous write at 0x00c000124090 by goroutine 7:
  bytes.(*Buffer).Write()
      /usr/lib/go/src/bytes/buffer.go:176 +0x0
`: "previous write at /usr/lib/go/src/bytes/buffer.go:176",
		`Previous read at 0x00c000124090 by goroutine 7:
  [failed to restore the stack]
`: "previous read at an unknown place",
	} {
		want = "data race: write at /my work/wal/log.go:12, and " + want + "\nlog_test.go:9: started\n"
		if got := raceMessage(write+previous+created, logged); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
	if got := raceMessage("", logged); got != "data race\n"+logged {
		t.Errorf("a report that is cut short gives %q", got)
	}
}
