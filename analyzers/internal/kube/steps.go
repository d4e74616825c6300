package kube

// A Step is a call in a chain that builds a raw request or an apply configuration.
// Each returns what stands for the request so far, or for its reply.
//
//	api.Put().Resource("pods").Name(name).Body(pod).Do(ctx).Into(result)
//	appsv1apply.Deployment(name, ns).WithResourceVersion(version).WithSpec(spec)
type Step int

// The steps.
const (
	BeginsGet Step = iota + 1
	BeginsCreate
	BeginsUpdate
	BeginsPatch
	BeginsDelete
	// Continues sets something else, or looks at the reply.
	Continues
	// SetsName names the object by its argument.
	SetsName
	// SetsBody makes its argument, an object or its encoding, what is sent.
	SetsBody
	// SetsVersion makes its argument the resourceVersion that must still hold.
	// Forcing an apply does not excuse an old one.
	SetsVersion
	// Sends makes the request.
	Sends
	// DecodesReply reads the reply into its argument, and returns the request's error.
	DecodesReply
	// ReturnsReply returns the reply, if it has two results, and the request's error.
	ReturnsReply
)

// Verb returns the verb of the request that the step begins, or 0.
func (s Step) Verb() Verb { return begun[s] }

var begun = map[Step]Verb{BeginsGet: Get, BeginsCreate: Create, BeginsUpdate: Update, BeginsPatch: Patch, BeginsDelete: Delete}
