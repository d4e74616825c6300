package retry

// inherit takes over what a callee leaves for its caller to judge.
func (c *instance) inherit() {
	x := &c.before
	for _, id := range c.Created {
		if o := x.object(c.valueOf(id).Cell); o.Origin == given {
			x.created.Of(o.Source)
		}
	}
	for i, risk := range c.Risks {
		w := x.writeHere(-1-i, presumed)
		w.through, w.client = x.stepTo(c.Name).Then(risk.Chain), c.valueOf(risk.Client).Cell
		j := judgement{kind: risk.Kind, cause: x.nodeAt(risk.Cause)}
		if j.source, j.condition = x.meets(c.valueOf(risk.Cell), risk, w); j.source != 0 {
			w.inherited = &bug{judgement: j, write: w, loop: x.nodeAt(risk.Loop), entry: x.frame.siteOf(x.syntax())}
		} else {
			w.inherited = nil
		}
	}
}

// meets returns 0 if v does not meet the condition of a risk. Otherwise it
// returns v's source, with the condition if that is left to a further caller.
func (x *step) meets(v value, r risk, w *write) (cell, condition) {
	if r.Condition == neverEnds {
		if v.is(endless) {
			return noVersion, 0
		}
		return v.until, neverEnds
	}
	switch o := x.object(v.Cell); {
	case v.Kind != thing || o.Origin == built || !mayEqual(o.Client, w.client):
	case r.Condition == wasChanged && !o.changes.IsEmpty() && x.unsent(o) != nil,
		r.Condition == wasFetched && (o.Origin == fetched || r.Kind == CopiedVersion && x.isEditedInPlace(o)):
		return o.Source, 0
	case x.isOuter(o.Source):
		return o.Source, r.Condition
	}
	return 0, 0
}
