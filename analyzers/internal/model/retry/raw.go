package retry

import (
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
)

// bodyField holds what a raw request sends.
const bodyField = content

// build runs a call in the chain that makes a raw request or an apply configuration.
func (c libraryCall) build() {
	v := c.operands[0]
	if verb := c.known.Step.Verb(); verb != 0 {
		v = c.fresh(0, typeInfo{})
		v.index = int32(verb)
	}
	switch step := c.known.Step; {
	case v.Kind != thing:
	case step == kube.SetsName:
		c.setField(v.Cell, name, c.args[0])
	case step == kube.SetsBody:
		c.setField(v.Cell, bodyField, c.args[0])
	case step == kube.SetsVersion:
		v.takeVersion(c.args[0])
		c.setField(v.Cell, resourceVersion, c.args[0])
	case step == kube.DecodesReply || step == kube.ReturnsReply:
		q := request{Request: kube.Request{Verb: kube.Verb(v.index), Client: kube.Clientset}, name: c.field(v.Cell, name)}
		if q.Verb.Writes() {
			q.target = c.field(v.Cell, bodyField)
			q.rest = []value{q.target, q.name}
			c.write(c.Call, q)
			return
		}
		if step == kube.DecodesReply {
			q.target = c.args[0]
		}
		v = c.read(q)
	}
	if len(c.Results) > 0 && c.class(c.Results[0].Type) == errorClass {
		v = value{}
	}
	c.returns(v)
}
