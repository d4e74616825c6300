package callgraph

import "slices"

// A CallerIndex finds the calls that may run a function. The calls of an
// interface share an entry, so n calls of n implementations take n, not n².
// The zero value is empty.
type CallerIndex struct {
	calls  []*Call
	byList map[*Target][]int // into calls
	lists  map[*Func][]*Target
}

// Add notes that call may run the targets.
func (x *CallerIndex) Add(call *Call, list []Target) {
	if len(list) == 0 {
		return
	}
	if x.byList == nil {
		x.byList, x.lists = map[*Target][]int{}, map[*Func][]*Target{}
	}
	key := &list[0]
	if x.byList[key] == nil {
		for _, t := range list {
			x.lists[t.Func] = append(x.lists[t.Func], key)
		}
	}
	x.byList[key], x.calls = append(x.byList[key], len(x.calls)), append(x.calls, call)
}

// Of returns the calls that may run f, in the order in which they were added.
func (x *CallerIndex) Of(f *Func) (calls []*Call) {
	var found []int
	for _, list := range x.lists[f] {
		found = append(found, x.byList[list]...)
	}
	slices.Sort(found)
	for _, i := range found {
		calls = append(calls, x.calls[i])
	}
	return calls
}
