package kube

import (
	"go/types"
	"strings"
)

// applyConventions adds what a name and a signature say in any package.
func (e *Entry) applyConventions(callee types.Object) {
	// A metric's MustX fails independently of its operands, for one.
	e.Must = e.Must || e.Fails != Independently && isMust(callee)
	fn, ok := callee.(*types.Func)
	if !ok {
		return
	}
	name, sig := fn.Name(), fn.Signature()
	results := sig.Results().Len()
	if sig.Recv() != nil {
		e.applyMethodConventions(fn)
	} else {
		e.ReadOnly = results > 0 && !e.Synchronizes()
	}
	switch {
	case results > 0:
		e.Ends = 0 // zerolog's Fatal and its like only begin a message
	case strings.HasPrefix(name, "Fatal"):
		e.fill(&Entry{Ends: Exits})
	}
	switch {
	case strings.HasPrefix(name, "Marshal"):
		e.fill(&Entry{Data: Encodes})
	case results == 1 && matches("Unmarshal* Decode DecodeInto", name):
		e.fill(&Entry{Data: Decodes})
	}
	if e.Work.Blocks() || matches("Marshal* Encode* JSONToYAML ToUnstructured Write*", name) {
		e.fill(&Entry{Fails: Independently})
	}
}

// anyMethod holds for the methods of every type, by their names alone.
var anyMethod = []row{
	{"DeepCopy DeepCopyObject", Entry{Object: ReturnsCopy}},
	{"DeepCopyInto", Entry{Object: CopiesInto, Mutates: secondPointee}},
	{"DeepCopy*", Entry{Copy: Deep, Data: Copies}},
	{"GetName GetNamespace", Entry{Data: Names}},
	{"GetUID GetResourceVersion GetKind GetAPIVersion GetObjectKind GroupVersionKind", Entry{Data: Sanitizes}},
	{"Add* Insert* LoadOrStore* Push* Store*", Entry{Keeps: true}},
	{`After* Before* Cmp* Contains* DeepCopy* DeepEqual* Empty* Enabled* Equal* Error* Get* Has* Is* Len* Lister* Load
		Lock* Match* RLock* RUnlock* String* Unlock* Value*`, Entry{ReadOnly: true}},
}

// readsArguments matches the methods whose results are computed from their arguments.
const readsArguments = `Parse* Unmarshal* Decode* Compile* Validate* Convert* FromUnstructured* Replace* Find* Match*
	Split SetString AppendCertsFromPEM`

func (e *Entry) applyMethodConventions(fn *types.Func) {
	for i := range anyMethod {
		if r := &anyMethod[i]; matches(r.members, fn.Name()) {
			e.fill(&r.entry)
		}
	}
	e.FromReceiver = !matches(readsArguments, fn.Name())
	switch {
	case startsInformers(fn):
		e.fill(&Entry{Informer: StartsInformers})
	case within(fn.Pkg().Path(), MetaV1Path):
		e.fill(accessor(fn))
	}
}

func isMust(callee types.Object) bool {
	if withoutMust(callee.Name()) == callee.Name() {
		return false
	}
	sig, ok := callee.Type().(*types.Signature)
	return ok && !returnsError(sig)
}

func returnsError(sig *types.Signature) bool {
	results := sig.Results()
	return results.Len() > 0 && IsError(results.At(results.Len()-1).Type())
}

// startsInformers matches the Run of an informer and the Start of a factory.
func startsInformers(fn *types.Func) bool {
	recv := fn.Signature().Recv().Type()
	return matches("Run* Start*", fn.Name()) &&
		(hasMethod(recv, "LastSyncResourceVersion") || hasMethod(recv, "ForResource") && hasMethod(recv, "WaitForCacheSync"))
}

// accessor describes a method of metav1 or unstructured if it is a getter or a setter.
func accessor(fn *types.Func) *Entry {
	name := strings.Replace(fn.Name(), "UnstructuredContent", "Object", 1)
	params, results := fn.Signature().Params().Len(), fn.Signature().Results().Len()
	var a Accessor
	switch {
	case strings.HasPrefix(name, "Set") && params == 1 && results == 0:
		a = Accessor{Field: strings.TrimPrefix(name, "Set"), Sets: true}
	case matches("Get* Object", name) && params == 0 && results == 1:
		a = Accessor{Field: strings.TrimPrefix(name, "Get")}
	}
	switch member := memberName(fn); {
	case a.Field == "" || a.Field == "ObjectMeta" || a.Field == "ListMeta":
		return &Entry{Accessor: a}
	case matches("ObjectMeta.* ListMeta.*", member):
		a.Part = "*." + a.Field
	case matches("Object.*", member):
		a.Part = "*.ObjectMeta." + a.Field
	default:
		return &Entry{Accessor: a}
	}
	if a.Sets {
		return &Entry{Accessor: a, Mutates: []Mutation{{0, a.Part}}}
	}
	return &Entry{Accessor: a, Aliases: []Alias{{From: a.Part}}}
}

// callsService matches the methods of a service's client that talk to its
// server. A builder such as WithContext returns its receiver and sends nothing.
//
//	Get(context.Context, ...) (reply, ...)
func callsService(fn *types.Func) bool {
	sig := fn.Signature()
	return sig.Recv() != nil && sig.Params().Len() > 0 && IsContext(sig.Params().At(0).Type()) &&
		sig.Results().Len() > 0 && !types.Identical(sig.Results().At(0).Type(), sig.Recv().Type()) &&
		!strings.HasPrefix(memberName(fn), "Pipeline")
}
