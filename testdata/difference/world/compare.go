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

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	OnBadData
	Unseen // it harms only the cache
)

var plain = map[string]string{"size": "1"}

var frozen = script{name: "frozen", data: map[string]string{"size": "1", "frozen": "true"}}

var scripts = []script{
	{name: "all is well", data: plain},
	{name: "absent"},
	{name: "done already", data: map[string]string{"size": "1", "ours": "x"}},
	frozen,
	{name: "bad data", data: map[string]string{"size": "large"}},
	{name: "a read fails", data: plain, failedGets: []int{1}},
	{name: "a write fails", data: plain, failedUpdates: []int{1}},
	{name: "writes fail", data: plain, failedUpdates: []int{1, 2, 3, 4, 5, 6, 7}},
	{name: "a reply is lost", data: plain, failedUpdates: []int{1}, lostReply: true},
	{name: "one conflict", data: plain, rivals: 1},
	{name: "two conflicts", data: plain, rivals: 2},
	{name: "many conflicts", data: plain, rivals: 9},
	{name: "a rival freezes it", data: plain, rivals: 1, rivalData: "frozen"},
	{name: "a read fails after a conflict", data: plain, rivals: 1, failedGets: []int{2}},
}

func (b Bug) strikes(s script) bool {
	switch b {
	case OnConflict:
		return s.rivals > 0 || s.lostReply
	case OnLongConflict:
		return s.rivals > 3
	case OnAnyError:
		return s.rivals > 0 || s.data == nil || s.data["frozen"] != "" || len(s.failedGets)+len(s.failedUpdates) > 0
	}
	return b == OnBadData && s.data["size"] == "large"
}

// A run is all that can be seen of a controller's round.
type run struct {
	requests []string
	outcome  string
	memory   string
	stored   map[string]string
	launches int
	took     time.Duration
	locked   bool
}

func (r run) String() string {
	return fmt.Sprintf("%q, %s, memory %s, stored %v, launched %d times, took %v", r.requests, r.outcome, r.memory, r.stored, r.launches, r.took)
}

// cause finds the error behind whatever a controller wraps it in.
var cause = regexp.MustCompile(`read failed|write failed|not found|modified|frozen|$`)

func play(t *testing.T, c Controller, s script) (r run) {
	synctest.Test(t, func(t *testing.T) {
		api, store := &server{script: s}, cache.NewIndexer(cache.MetaNamespaceKeyFunc, nil)
		if s.data != nil {
			api.store(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "map"}, Data: maps.Clone(s.data)})
			_ = store.Add(api.stored.DeepCopy())
		}
		w := &World{
			Maps: typedClient{s: api}, Client: runtimeClient{s: api},
			Lister: corelisters.NewConfigMapLister(store).ConfigMaps("ns"), Informer: informer{store: store},
			Queue: workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[string]()),
			Notes: map[string]string{}, Launch: func() { r.launches++ },
		}
		start := time.Now()
		defer func() {
			r.took = time.Since(start)
			if recover() != nil {
				r.outcome = "panic"
			}
			synctest.Wait()
			w.Queue.ShutDown()
			r.requests, r.memory, r.locked = api.requests, fmt.Sprint(w.Count, w.Notes), !w.Mu.TryLock() || !w.Inner.TryLock()
			if api.stored != nil {
				r.stored = api.stored.Data
			}
		}()
		r.outcome = "success"
		if err := c(t.Context(), w); err != nil {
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
			check(slices.Equal(withoutDoubleReads(old.requests), withoutDoubleReads(fixed.requests)), "the requests differ")
			check(old.outcome == fixed.outcome, "the result differs")
			check(old.memory == fixed.memory && old.launches == fixed.launches, "the memory differs")
			check(fixed.took <= old.took+time.Second/2, "it takes longer")
		}
		check(fixed.launches <= max(old.launches, 1), "work is repeated")
		check(len(fixed.stored["ours"]) <= max(len(old.stored["ours"]), len(s.data["ours"])+1), "the change is made twice")
		check(fixed.count("delete failed") <= old.count("delete failed") || old.outcome == "success" && old.stored["ours"] == "" || old.stored["theirs"] == "" && s.rivals > 0,
			"a new error leads to the deletion")
		check(s.rivalData != "frozen" || !heedsFreeze || fixed.stored["ours"] == "", "the guard is passed by")
		check(!fixed.locked || old.locked, "the lock is kept")
	}
	if bug == OnConflict {
		Works(t, after)
	}
}

func withoutDoubleReads(requests []string) []string {
	return slices.CompactFunc(slices.Clone(requests), func(a, b string) bool { return a == "get" && b == "get" })
}

// Works checks the fix of a bug that a conflict sets off, safe or not: both writers' changes must be stored.
func Works(t *testing.T, after Controller) {
	for _, s := range scripts {
		r := play(t, after, s)
		if s.rivals > 0 && r.count("update") > 0 && r.stored["theirs"] == "" {
			t.Errorf("%s: the rival's change is lost: %s", s.name, r)
		}
		if s.rivals > 0 && s.rivals < 3 && s.rivalData+fmt.Sprint(s.failedGets) == "[]" && (r.outcome != "success" || r.stored["ours"] != "x") {
			t.Errorf("%s: the change is not stored once: %s", s.name, r)
		}
	}
}
