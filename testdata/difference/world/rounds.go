package world

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// A Start makes a controller of pods, when its process begins.
type Start func(*Process) reconcile.Reconciler

// A podScript says how the pod begins, and which request fails.
type podScript struct {
	name          string
	absent        bool
	labels, notes map[string]string
	failing       int
}

var podScripts = func() []podScript {
	labels, good := map[string]string{"app": "web"}, map[string]string{"size": "1"}
	return []podScript{
		{name: "all is well", labels: labels, notes: good},
		{name: "absent", absent: true},
		{name: "done already", labels: labels, notes: map[string]string{"size": "1", "ours": "x"}},
		{name: "frozen", labels: labels, notes: map[string]string{"size": "1", "frozen": "true"}},
		{name: "bad data", labels: labels, notes: map[string]string{"size": "large"}},
		{name: "no labels", notes: good},
		{name: "no labels, and frozen", notes: map[string]string{"size": "1", "frozen": "true"}},
		{name: "the first request fails", labels: labels, notes: good, failing: 1},
		{name: "the second request fails", labels: labels, notes: good, failing: 2},
		{name: "the third request fails", labels: labels, notes: good, failing: 3},
	}
}()

func (s podScript) pod() *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "pod", Labels: maps.Clone(s.labels), Annotations: maps.Clone(s.notes)}}
}

// How a round ends, unless it succeeds.
const (
	failed   = "error"
	panicked = "panic"
	exited   = "exit"
)

// A round is all that can be seen of one Reconcile.
type round struct {
	requests, written, outcome, memory string
	locked, podExists                  bool
}

func (r round) crashed() bool { return r.outcome == panicked || r.outcome == exited }

// A lifetime is a controller's life through restarts.
type lifetime struct {
	start   Start
	api     *podServer
	store   cache.Indexer
	running reconcile.Reconciler
	created bool
}

func (s *lifetime) restart() {
	p := &Process{Client: s.api, Lister: corelisters.NewPodLister(s.store).Pods("ns"), Notes: map[string]string{}}
	claimed := false
	p.Unseen = Hooks{
		Look:   func() { p.Notes["looked"] = Cached() },
		Claim:  func() (first bool) { first, claimed = !claimed, true; return first },
		Keep:   func(pod *corev1.Pod) { shallow := *pod; p.Held = append(p.Held, &shallow) },
		Redact: func(pod *corev1.Pod) { pod.Annotations["size"] = "***" },
		Create: func() { s.created = true },
		Purge:  func() { _ = s.api.serve("delete", "other") },
		Try:    func(f func() error) { _ = f() },
	}
	Current, s.running = p, s.start(p)
	// What its own package does not hand to the library is left to an importer.
	if _, ok := s.running.(interface{ Registered() }); !ok {
		s.running = Patient{s.running}
	}
}

func describe(pods []*corev1.Pod) (text string) {
	for _, pod := range pods {
		text += fmt.Sprint(pod.Labels, pod.Annotations, pod.Spec.NodeName, pod.Status.Message, ";")
	}
	return text
}

func (s *lifetime) round() (r round) {
	s.api.requests, s.api.written = nil, nil
	see := func(outcome string) {
		r = round{
			fmt.Sprint(s.api.requests), describe(s.api.written), outcome, fmt.Sprint(Current.Notes) + describe(Current.Held),
			!Current.Mu.TryLock() || !Current.Outer.TryLock(), s.api.stored != nil || s.created,
		}
	}
	var atExit *corev1.Pod
	klog.OsExit = func(int) { see(exited); atExit = s.api.stored; panic(exited) }
	defer func() {
		if crash := recover(); crash == exited {
			s.api.stored = atExit // deferred calls do not run
			s.restart()
		} else if crash != nil {
			see(panicked)
		}
		Current.Mu, Current.Outer = sync.Mutex{}, sync.Mutex{}
	}()
	result, err := s.running.Reconcile(context.Background(), reconcile.Request{NamespacedName: client.ObjectKey{Namespace: "ns", Name: "pod"}})
	if err != nil {
		see(failed)
	} else {
		see(fmt.Sprint("success ", result.RequeueAfter))
	}
	return r
}

// twoRounds runs a controller twice. In between, bad data is corrected, and the cache learns of writes.
func twoRounds(start Start, script podScript) (rounds [2]round) {
	s := &lifetime{start: start, api: &podServer{failing: script.failing}, store: cache.NewIndexer(cache.MetaNamespaceKeyFunc, nil)}
	if !script.absent {
		s.api.stored = script.pod()
		_ = s.store.Add(script.pod())
	}
	s.restart()
	rounds[0] = s.round()
	corrected := script.notes["size"] == "large"
	if corrected {
		s.api.stored.Annotations["size"] = "1"
	}
	if corrected || len(s.api.written) > 0 {
		_ = s.store.Update(s.api.stored.DeepCopy())
	}
	rounds[1] = s.round()
	return rounds
}

// An oracle returns the rounds that a safe fix must give, and those that it gives, each without what may differ.
type oracle func(before Start, s podScript, old, fixed [2]round) (want, got [2]round)

var oracles = map[string]oracle{
	// A failure may leave the change in the cache: that is the bug.
	"cachemutation": func(_ Start, s podScript, old, fixed [2]round) (want, got [2]round) {
		if s.failing > 0 || old[0].outcome == failed {
			return want, got
		}
		return old, fixed
	},
	// Where there was a panic, it is as if the server had sent an empty map.
	"optionalfield": func(before Start, s podScript, old, fixed [2]round) (want, got [2]round) {
		if s.labels == nil && old[0].crashed() {
			s.labels = map[string]string{}
			return [2]round{twoRounds(before, s)[0]}, [2]round{fixed[0]}
		}
		return old, fixed
	},
	// Only what is meant for the server is new there.
	"noopwrite": func(_ Start, _ podScript, old, fixed [2]round) (want, got [2]round) {
		meant := strings.NewReplacer("meant", "")
		want[0], got[0] = old[0], fixed[0]
		want[0].written, got[0].written = meant.Replace(want[0].written), meant.Replace(got[0].written)
		if old[0].outcome != failed {
			want[0].memory, got[0].memory = meant.Replace(want[0].memory), meant.Replace(got[0].memory)
		}
		return want, got
	},
	// A pod that is gone for good is no failure.
	"requeue": func(_ Start, _ podScript, old, fixed [2]round) (want, got [2]round) {
		if !old[0].podExists && old[0].outcome == failed && fixed[0].outcome == "success 0s" {
			old[0].outcome = fixed[0].outcome
		}
		return [2]round{old[0]}, [2]round{fixed[0]}
	},
	// A crash becomes an error, and the next round does what it did after the crash.
	"datapanic": func(_ Start, _ podScript, old, fixed [2]round) (want, got [2]round) {
		if old[0].crashed() && old[0].outcome != fixed[0].outcome {
			old[0].outcome, old[0].locked = failed, old[0].locked && fixed[0].locked
			old[0].memory, old[1].memory = fixed[0].memory, fixed[1].memory
			if old[1].crashed() {
				old[1] = fixed[1]
			}
		}
		return old, fixed
	},
}

// Keeps checks that the safe fix of a rule changes nothing but its bug.
func Keeps(t *testing.T, rule string, before, after Start) {
	for _, s := range podScripts {
		if want, got := oracles[rule](before, s, twoRounds(before, s), twoRounds(after, s)); want != got {
			t.Fatalf("%s:\nwant %+v\ngot  %+v", s.name, want, got)
		}
	}
}
