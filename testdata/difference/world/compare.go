package world

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// A Controller does one round of work.
type Controller func(context.Context, *World) error

// A Bug says in which runs a controller goes wrong.
type Bug int

// The bugs.
const (
	OnConflict Bug = iota
	OnLongConflict
	OnAnyError
	OnFailure // it goes unreported
	OnBadData
	Unseen // it harms only the cache
)

var plain = map[string]string{"size": "1"}

var frozen = script{name: "frozen", data: map[string]string{"size": "1", "frozen": "true"}}

var failingWrite = script{name: "a write fails", data: plain, failedUpdates: []int{1}}

var scripts = []script{
	{name: "all is well", data: plain},
	{name: "absent"},
	{name: "done already", data: map[string]string{"size": "1", "ours": "x"}},
	frozen,
	{name: "bad data", data: map[string]string{"size": "large"}},
	{name: "a read fails", data: plain, failedGets: []int{1}},
	failingWrite,
	{name: "writes fail", data: plain, failedUpdates: []int{1, 2, 3, 4, 5, 6, 7}},
	{name: "a reply is lost", data: plain, failedUpdates: []int{1}, lostReply: true},
	{name: "one conflict", data: plain, rivals: 1},
	{name: "two conflicts", data: plain, rivals: 2},
	{name: "many conflicts", data: plain, rivals: 9},
	{name: "a rival freezes it", data: plain, rivals: 1, rivalData: "frozen"},
	{name: "a read fails after a conflict", data: plain, rivals: 1, failedGets: []int{2}},
	{name: "deleted before the write", data: plain, goneAfter: 1},
	{name: "deleted after a conflict", data: plain, rivals: 1, goneAfter: 2},
	{name: "cancelled", data: plain, cancelled: true},
}

func (b Bug) strikes(s script) bool {
	switch b {
	case OnConflict:
		return s.rivals > 0 || s.lostReply
	case OnLongConflict:
		return s.rivals > 3
	case OnAnyError, OnFailure:
		return s.rivals > 0 || s.goneAfter > 0 || s.cancelled || s.data == nil || s.data["frozen"] != "" || len(s.failedGets)+len(s.failedUpdates) > 0
	}
	return b == OnBadData && s.data["size"] == "large"
}

// A run is all that can be seen of a controller's round.
type run struct {
	requests []string
	outcome  string
	memory   string
	notes    string // the part of memory that does not count rounds
	stored   map[string]string
	launches int
	took     time.Duration
	locked   bool
}

func (r run) String() string {
	return fmt.Sprintf("%q, %s, memory %s, stored %v, launched %d times, took %v", r.requests, r.outcome, r.memory, r.stored, r.launches, r.took)
}

// cause finds the error behind whatever a controller wraps it in.
var cause = regexp.MustCompile(`read failed|write failed|not found|modified|frozen|canceled|$`)

func play(t *testing.T, c Controller, s script) (r run) {
	synctest.Test(t, func(t *testing.T) {
		api, store := newServer(s), cache.NewIndexer(cache.MetaNamespaceKeyFunc, nil)
		if s.data != nil {
			_ = store.Add(api.stored.DeepCopy())
		}
		w := &World{
			Maps: typedClient{s: api}, Client: runtimeClient{s: api},
			Lister: corelisters.NewConfigMapLister(store).ConfigMaps("ns"), Informer: informer{store: store},
			Queue: workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[string]()),
			Notes: map[string]string{}, Launch: func() { r.launches++ },
		}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if s.cancelled {
			cancel()
		}
		start := time.Now()
		defer func() {
			r.took = time.Since(start)
			if recover() != nil {
				r.outcome = "panic"
			}
			synctest.Wait()
			w.Queue.ShutDown()
			r.requests, r.memory, r.locked = api.requests, fmt.Sprint(w.Count, w.Notes), !w.Outer.TryLock() || !w.Mu.TryLock() || !w.Inner.TryLock()
			if r.notes = fmt.Sprint(w.Notes); w.Kept != nil {
				r.memory += fmt.Sprint(w.Kept.Data)
			}
			if api.stored != nil {
				r.stored = api.stored.Data
			}
		}()
		r.outcome = "success"
		if err := c(ctx, w); err != nil {
			r.outcome = "error " + cause.FindString(err.Error())
		}
	})
	return r
}

func (r run) count(request string) (n int) {
	for _, made := range r.requests {
		if strings.HasPrefix(made, request) {
			n++
		}
	}
	return n
}

// Safe checks a safe fix. Where the bug does not strike, nothing may differ but
// that a read is no longer made twice in a row. Elsewhere nothing may get worse.
func Safe(t *testing.T, bug Bug, before, after Controller) {
	heedsFreeze := play(t, before, frozen).count("update") == 0
	for _, s := range scripts {
		old, fixed := play(t, before, s), play(t, after, s)
		check := func(ok bool, what string) {
			if !ok {
				t.Errorf("%s: %s\nbefore: %s\nafter:  %s", s.name, what, old, fixed)
			}
		}
		if !bug.strikes(s) {
			// Which request is the first to be refused makes no difference.
			check(s.cancelled || s.goneAfter > 0 || slices.Equal(withoutDoubleReads(old.requests), withoutDoubleReads(fixed.requests)), "the requests differ")
			check(old.outcome == fixed.outcome, "the result differs")
			check(old.memory == fixed.memory && old.launches == fixed.launches, "the memory differs")
			check(fixed.took <= old.took+time.Second/2, "it takes longer")
		}
		switch {
		case !bug.strikes(s):
		case bug == OnConflict && s.rivals > 0:
			check(isExplained(t, before, s, fixed), "no order of the two writers explains the run")
		case bug == OnLongConflict:
			failed := play(t, before, failingWrite)
			check(fixed.outcome == "error modified" && fixed.notes == failed.notes, "the last conflict does not end as an error does")
		case bug == OnFailure:
			check(fixed.sideEffects() == old.sideEffects(), "the new error skips work, or leads to some")
			check(fixed.outcome == old.outcome || old.stored["ours"] == "" || s.lostReply || s.data["ours"] != "", "a success has become a failure")
		}
		check(fixed.launches <= max(old.launches, 1), "work is repeated")
		check(len(fixed.stored["ours"]) <= max(len(old.stored["ours"]), len(s.data["ours"])+1), "the change is made twice")
		check(fixed.count("delete failed") <= old.count("delete failed") || old.outcome == "success" && old.stored["ours"] == "" || bug == OnConflict && s.rivals > 0,
			"a new error leads to the deletion")
		check(s.rivalData != "frozen" || !heedsFreeze || fixed.stored["ours"] == "", "the guard is passed by")
		check(!fixed.locked || old.locked || bug != OnFailure && play(t, before, failingWrite).locked, "the lock is kept")
	}
	if bug == OnConflict && play(t, before, scripts[0]).count("update") > 0 {
		Works(t, after)
	}
}

// sideEffects returns what a run has done besides reading and updating the ConfigMap.
func (r run) sideEffects() string {
	return fmt.Sprint(r.memory, r.launches, r.count("delete failed"), r.count("delete next"))
}

// isExplained reports whether the old controller does what the fixed one did, if the
// rival comes first. A run that stores nothing may also end as one whose write fails.
func isExplained(t *testing.T, before Controller, s script, fixed run) bool {
	serial := script{data: s.data, rivals: s.rivals, rivalData: s.rivalData, rivalsFirst: true}
	if r := play(t, before, serial); r.outcome == fixed.outcome && r.sideEffects() == fixed.sideEffects() && maps.Equal(r.stored, fixed.stored) {
		return true
	}
	failing := []int{1, 2, 3, 4, 5, 6, 7, 8, 9}
	others := []script{{data: s.data, failedUpdates: failing}}
	for n := range s.rivals {
		serial.rivals, serial.failedUpdates = n+1, failing
		others = append(others, serial)
	}
	if s.goneAfter > 0 {
		others = append(others, script{}, script{data: s.data, goneAfter: 1})
	}
	if len(s.failedGets) > 0 {
		others = append(others, script{data: s.data, failedGets: []int{1}})
	}
	if play(t, before, s).stored["ours"] == "" {
		others = append(others, s)
	}
	return fixed.stored["ours"] == "" && slices.ContainsFunc(others, func(other script) bool {
		r := play(t, before, other)
		return (r.outcome == "success") == (fixed.outcome == "success") && r.sideEffects() == fixed.sideEffects()
	})
}

func withoutDoubleReads(requests []string) []string {
	return slices.CompactFunc(slices.Clone(requests), func(a, b string) bool { return a == "get" && b == "get" })
}

// Works checks the fix of a bug that a conflict sets off, safe or not: both writers' changes must be stored.
func Works(t *testing.T, after Controller) {
	for _, s := range scripts {
		r := play(t, after, s)
		if s.rivals > 0 && s.goneAfter == 0 && r.count("update") > 0 && r.stored["theirs"] == "" {
			t.Errorf("%s: the rival's change is lost: %s", s.name, r)
		}
		if s.rivals > 0 && s.rivals < 3 && s.goneAfter == 0 && s.rivalData+fmt.Sprint(s.failedGets) == "[]" && (r.outcome != "success" || r.stored["ours"] != "x") {
			t.Errorf("%s: the change is not stored once: %s", s.name, r)
		}
	}
}
