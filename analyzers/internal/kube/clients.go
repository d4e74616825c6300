package kube

import (
	"go/types"
	"strings"
)

// Verb is what a client's method does.
type Verb int

// The verbs. Update stands for every write that sends a whole object with its
// resourceVersion: UpdateStatus, UpdateScale, Finalize and so on.
const (
	Get Verb = iota + 1
	List
	Watch
	Create
	Update
	Patch
	Apply
	Delete
)

// Writes reports whether the verb changes the cluster.
func (v Verb) Writes() bool { return v >= Create }

// Client is a family of clients that behave alike.
type Client int

const (
	// Clientset is a typed, generated, dynamic, scale or metadata client.
	// It asks the server, and returns the reply as its first result.
	Clientset Client = iota + 1
	// Lister is a lister, store or indexer. It returns the cache's own objects.
	Lister
	// Runtime is controller-runtime's client. It decodes into its argument,
	// and its type does not say whether it reads from a cache.
	Runtime
	// PatchHelper is Cluster API's or Flux's. It sends how its argument differs
	// from the copy that it took, with no lock, and leaves the argument as it is.
	// Its error is an aggregate, which hides a conflict.
	PatchHelper
)

// A Request is what a method of a client does.
type Request struct {
	Verb   Verb
	Client Client
	// Object is the argument that is sent or read into, or -1. For an Apply it
	// may be an apply configuration.
	Object int
}

// byShape describes the methods of clients, listers and queues, and those that lead to a lister.
func byShape(fn *types.Func) *Entry {
	if r, ok := requestOf(fn); ok {
		return &Entry{Request: r, Work: r.work(fn)}
	}
	if use := queueUses[fn.Name()]; use != 0 && fn.Signature().Recv() != nil && IsQueue(fn.Signature().Recv().Type()) {
		return &Entry{Queue: use}
	}
	if results := fn.Signature().Results(); results.Len() == 1 && hasListerList(results.At(0).Type()) {
		return &Entry{Informer: NarrowsLister}
	}
	return &unknown
}

// requestOf recognises the methods of clients by their shape, so that generated
// clientsets and narrowed interfaces count. The user's concrete methods do
// not, whatever their shape: they have a body that says what they do.
func requestOf(fn *types.Func) (Request, bool) {
	if fn.Pkg() == nil {
		return Request{}, false
	}
	verb := verbOf(fn.Name())
	recv := fn.Signature().Recv()
	if verb == 0 || recv == nil || !types.IsInterface(recv.Type()) && !IsLibrary(fn.Pkg()) {
		return Request{}, false
	}
	r := Request{Verb: verb, Object: objectParam(fn.Signature())}
	switch {
	case isLister(fn):
		r.Client, r.Object = Lister, -1
	case isListerExpansion(fn):
		r = Request{Verb: List, Client: Lister, Object: -1}
	case isRuntimeMethod(fn):
		r.Client = Runtime
		if verb == Get { // a subresource is read into the second object
			r.Object = 2
		}
	case isClientsetMethod(fn, verb):
		r.Client = Clientset
	default:
		return Request{}, false
	}
	return r, true
}

func (r Request) work(method *types.Func) Work {
	switch {
	case r.Client == Lister && r.Verb == List:
		return CacheList
	case r.Client == Lister:
		return 0
	case r.Verb.Writes():
		return APIWrite
	case r.Client == Clientset, r.Verb == Watch, strings.HasPrefix(memberName(method), "SubResource"):
		return APIRead
	}
	return 0
}

// RequestBySignature is the request of a func value, such as a client's method that was handed
// to a generic helper. It knows Get and Update, by their options.
func RequestBySignature(sig *types.Signature) (Request, bool) {
	if sig.Results().Len() != 2 {
		return Request{}, false
	}
	for param := range sig.Params().Variables() {
		switch TypeName(param.Type()) {
		case MetaV1Path + ".GetOptions":
			return Request{Verb: Get, Client: Clientset, Object: -1}, true
		case MetaV1Path + ".UpdateOptions":
			return Request{Verb: Update, Client: Clientset, Object: objectParam(sig)}, objectParam(sig) >= 0
		}
	}
	return Request{}, false
}

var verbPrefixes = []struct {
	prefix string
	verb   Verb
}{
	{"Get", Get}, {"List", List}, {"ByIndex", List}, {"ByTypedIndex", List}, {"Index", List}, {"Watch", Watch},
	{"Create", Create}, {"Bind", Create}, {"Evict", Create}, {"Rollback", Create},
	{"Update", Update}, {"Finalize", Update}, {"Patch", Patch}, {"Apply", Apply}, {"Delete", Delete},
}

func verbOf(name string) Verb {
	for _, v := range verbPrefixes {
		if strings.HasPrefix(name, v.prefix) {
			return v.verb
		}
	}
	return 0
}

func objectParam(sig *types.Signature) int {
	for i := range sig.Params().Len() {
		t := sig.Params().At(i).Type()
		if _, generic := t.(*types.TypeParam); generic || IsObject(t) || IsApplyConfiguration(t) {
			return i
		}
	}
	return -1
}

// isLister matches stores and indexers by package, and listers by shape:
//
//	List(labels.Selector) ([]*T, error)
//	Get(name string) (*T, error)         beside such a List
func isLister(fn *types.Func) bool {
	sig := fn.Signature()
	if within(fn.Pkg().Path(), ClientGoModule+"/tools/cache") {
		switch fn.Name() {
		case "Get", "GetByKey", "List", "ByIndex", "Index", "ByTypedIndex":
			recv := TypeName(sig.Recv().Type())
			return strings.Contains(recv, "Store") || strings.Contains(recv, "Indexer") || strings.HasSuffix(recv, "MutationCache") ||
				strings.HasPrefix(recv, ClientGoModule+"/tools/cache.Generic")
		}
		return false
	}
	switch fn.Name() {
	case "List":
		return listsBySelector(sig)
	case "Get":
		if sig.Params().Len() != 1 || sig.Results().Len() != 2 {
			return false
		}
		return hasListerList(sig.Recv().Type())
	}
	return false
}

func hasListerList(t types.Type) bool {
	list := method(t, "List")
	return list != nil && listsBySelector(list.Signature())
}

// isListerExpansion matches the searches of client-go's listers, such as GetPodReplicaSets.
func isListerExpansion(fn *types.Func) bool {
	return within(fn.Pkg().Path(), ClientGoModule+"/listers") && strings.HasSuffix(TypeName(fn.Signature().Recv().Type()), "Expansion")
}

func listsBySelector(sig *types.Signature) bool {
	if sig.Params().Len() != 1 || sig.Results().Len() != 2 ||
		TypeName(sig.Params().At(0).Type()) != "k8s.io/apimachinery/pkg/labels.Selector" {
		return false
	}
	list, ok := sig.Results().At(0).Type().Underlying().(*types.Slice)
	if !ok {
		return false
	}
	_, generic := list.Elem().(*types.TypeParam)
	return generic || IsObject(list.Elem())
}

// isRuntimeMethod matches
//
//	Update(context.Context, client.Object, ...client.UpdateOption) error
//	Get(context.Context, client.ObjectKey, client.Object) error        before 0.13
func isRuntimeMethod(fn *types.Func) bool {
	sig := fn.Signature()
	params := sig.Params()
	if params.Len() < 3 || sig.Results().Len() == 0 || !IsContext(params.At(0).Type()) {
		return false
	}
	last := params.At(params.Len() - 1).Type()
	if !sig.Variadic() {
		return fn.Name() == "Get" && params.Len() == 3 && IsObject(last) &&
			TypeName(params.At(1).Type()) == "k8s.io/apimachinery/pkg/types.NamespacedName"
	}
	options, ok := last.(*types.Slice)
	if !ok {
		return false
	}
	option, ok := strings.CutPrefix(TypeName(options.Elem()), ClientPath+".")
	option = strings.TrimPrefix(option, "SubResource")
	switch fn.Name() {
	case "Watch":
		return ok && option == "ListOption"
	case "Get":
		ok = ok && params.Len() == 4
	}
	return ok && option == fn.Name()+"Option"
}

// isClientsetMethod matches a method that takes metav1 options. Before
// client-go 0.18 writes took none, nor did Evict later: those count by the
// company they keep.
func isClientsetMethod(fn *types.Func, verb Verb) bool {
	sig := fn.Signature()
	results := sig.Results()
	if !returnsError(sig) {
		return false
	}
	if takesOptions(sig) {
		return true
	}
	if !verb.Writes() {
		return false
	}
	if within(fn.Pkg().Path(), ClientGoModule+"/kubernetes/typed") || within(fn.Pkg().Path(), ClientGoModule+"/scale") {
		return true
	}
	get := method(sig.Recv().Type(), "Get")
	return get != nil && takesOptions(get.Signature()) && results.Len() == 2 && IsObject(results.At(0).Type())
}

func takesOptions(sig *types.Signature) bool {
	for param := range sig.Params().Variables() {
		name, ok := strings.CutPrefix(TypeName(param.Type()), MetaV1Path+".")
		// An API server's storage takes its options by pointer; so did old Deletes.
		_, pointer := param.Type().(*types.Pointer)
		if ok && strings.HasSuffix(name, "Options") &&
			(!pointer || name == "DeleteOptions" && sig.Results().Len() == 1) {
			return true
		}
	}
	return false
}

// TalksToCluster reports whether t is a client, a lister or a work queue.
func TalksToCluster(t types.Type) bool {
	if IsQueue(t) || hasMethod(t, "Discovery") || hasMethod(t, "RESTClient") || hasMethod(t, "Resource") {
		return true
	}
	get := method(t, "Get")
	if get == nil {
		get = method(t, "List")
	}
	return Lookup(get).IsRequest()
}

// A ReaderSource is a way to get one of controller-runtime's clients.
type ReaderSource int

const (
	// APIReader always asks the server.
	APIReader ReaderSource = iota + 1
	// ManagerClient reads typed objects from the cache, and by default asks
	// the server for unstructured ones.
	ManagerClient
	// NewClient asks the server unless its options, the last argument, have a Cache.
	NewClient
	// WrappedClient reads as its first argument does.
	WrappedClient
)
