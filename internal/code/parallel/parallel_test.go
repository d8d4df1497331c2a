package parallel

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

func explode() { panic("bad input") }

func TestAPanicReachesTheWaiterWithItsStack(t *testing.T) {
	for name, run := range map[string]func(){
		"Each":   func() { Each(8, func(int) { explode() }) },
		"Do":     func() { Do(func() {}, explode) },
		"nested": func() { Do(func() { Each(2, func(int) { explode() }) }) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				got := fmt.Sprint(recover())
				if strings.Count(got, "bad input") != 1 || !strings.Contains(got, "parallel.explode") {
					t.Errorf("recovered %q; want the cause once, and where it began", got)
				}
			}()
			run()
		})
	}
}

func TestWaitReturnsAnErrorAfterAllTheWork(t *testing.T) {
	var group Group
	failed, finished := make(chan struct{}), false
	group.Go(func() error {
		defer close(failed)
		return io.EOF
	})
	group.Go(func() error {
		<-failed
		finished = true
		return nil
	})
	if err := group.Wait(); !errors.Is(err, io.EOF) || !finished {
		t.Errorf("got %v, finished %v; want EOF, finished", err, finished)
	}
}

func TestEachVisitsEveryIndexOnce(t *testing.T) {
	for _, n := range []int{0, 1, 100} {
		visits := make([]int, n)
		Each(n, func(i int) { visits[i]++ })
		if !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
			t.Errorf("visits of %d: %v", n, visits)
		}
	}
}

func TestTryTurnsAPanicIntoAnError(t *testing.T) {
	err := Try(func() error {
		explode()
		return nil
	})
	if err == nil || !strings.HasPrefix(err.Error(), "panic: bad input") {
		t.Errorf("got %v; want the panic", err)
	}
	if err := Try(func() error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("got %v; want EOF", err)
	}
}
