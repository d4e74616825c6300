package output

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

const progressDelay = 500 * time.Millisecond

// A Progress is a status line on a terminal. It appears only if the work takes
// a while, and leaves no trace.
type Progress struct {
	status atomic.Pointer[string]
	// Stop removes the line. It may be called more than once.
	Stop func()
}

// StartProgress shows progress on w, if that is a terminal.
func StartProgress(w io.Writer) *Progress {
	return startProgress(TerminalOf(w))
}

func startProgress(t *Terminal) *Progress {
	p := &Progress{Stop: func() {}}
	p.status.Store(new("listing packages"))
	if t != nil && t.steerable {
		stop := make(chan struct{})
		var drawing sync.WaitGroup
		drawing.Go(func() { p.draw(t.out, stop) })
		p.Stop = sync.OnceFunc(func() {
			close(stop)
			drawing.Wait()
		})
	}
	return p
}

// Checked says how far the check has come.
func (p *Progress) Checked(done, total int) {
	p.status.Store(new(fmt.Sprintf("checking packages %d/%d", done, total)))
}

func (p *Progress) draw(w io.Writer, stop <-chan struct{}) {
	const clearLine = "\r\x1b[K"
	for drawn, delay := false, progressDelay; ; drawn, delay = true, 100*time.Millisecond {
		select {
		case <-stop:
			if drawn {
				fmt.Fprint(w, clearLine)
			}
			return
		case <-time.After(delay):
			fmt.Fprint(w, clearLine, "ctrlvet: ", *p.status.Load())
		}
	}
}
