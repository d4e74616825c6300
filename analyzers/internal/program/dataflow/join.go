package dataflow

// Join returns the map with join(key, old, next) for each key on which m and
// next differ, and whether that map differs from m.
func (m Map[V]) Join(next Map[V], join func(key int, old, next V) V) (Map[V], bool) {
	return (&Joiner[V]{Values: join, forgets: true}).Join(m, next)
}

// A Joiner is [Map.Join] with a memory. Two states that have drifted apart, and
// then meet again and again, cost it only what has changed since they last met.
type Joiner[V comparable] struct {
	Values func(key int, old, next V) V
	// Budget pays for each node that is visited. It may be nil.
	Budget *Budget

	// covers holds the pairs of nodes of which the first is the join of both.
	covers  map[[2]*node[V]]bool
	forgets bool
	// work counts the nodes of the current join, and largest is the most that one has had.
	work, largest int
}

// Join is [Map.Join].
func (j *Joiner[V]) Join(old, next Map[V]) (Map[V], bool) {
	j.work = 0
	root := j.join(old.root, next.root, 0)
	if j.Budget != nil {
		j.Budget.Spend(j.work)
	}
	// Most of what it has learnt is about nodes that no state has any more.
	if j.largest = max(j.largest, j.work); len(j.covers) > fan*j.largest {
		clear(j.covers)
		j.largest += j.largest / 4 // in case it needs all that
	}
	return Map[V]{root}, root != old.root
}

// worthKeeping is the size of the first join that makes a Joiner start to remember.
const worthKeeping = 256

func (j *Joiner[V]) join(n, m *node[V], key int) *node[V] {
	old, next := n.copy(), m.copy()
	switch {
	case n == m:
		return n
	case j.covers == nil, old.next == next.next: // quicker to join than to look up
	case j.covers[[2]*node[V]{n, m}]:
		return n
	case j.covers[[2]*node[V]{m, n}] && j.differ(n, m):
		return m
	}
	before := j.work
	j.work++
	out := old
	if old.value != next.value {
		out.value = j.joinValues(key, n, m)
	}
	for i := range fan {
		if old.next[i] != next.next[i] {
			out.next[i] = j.join(old.next[i], next.next[i], key*fan+i)
		}
	}
	var joined *node[V]
	switch out {
	case old:
		joined = n
	case next:
		joined = m
	case node[V]{}:
	default:
		joined = new(out)
	}
	if j.covers == nil && !j.forgets && j.work > worthKeeping {
		j.covers = map[[2]*node[V]]bool{}
	}
	if j.covers != nil && j.work > before+1 {
		for _, part := range [...]*node[V]{n, m} {
			if part != joined {
				j.covers[[2]*node[V]{joined, part}] = true
			}
		}
	}
	return joined
}

func (j *Joiner[V]) joinValues(key int, n, m *node[V]) *V {
	old, next := n.get(), m.get()
	joined := old
	if old != next {
		joined = j.Values(key, old, next)
	}
	switch joined {
	case old:
		return n.copy().value
	case next:
		return m.copy().value
	}
	return boxed(joined)
}

// differ compares by content. To take an equal copy for a change would keep a solver going for ever.
func (j *Joiner[V]) differ(n, m *node[V]) bool {
	if n == m {
		return false
	}
	j.work++
	old, next := n.copy(), m.copy()
	if old.value != next.value && n.get() != m.get() {
		return true
	}
	for i := range fan {
		if j.differ(old.next[i], next.next[i]) {
			return true
		}
	}
	return false
}
