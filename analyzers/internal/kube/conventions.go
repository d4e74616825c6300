package kube

import (
	"go/types"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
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
	case results == 0 && strings.HasPrefix(name, "Fatal"):
		e.fill(&Entry{Ends: Exits})
	case matches("Marshal* Encode EncodeOrDie", name):
		e.fill(&Entry{Data: Encodes})
	case results == 1 && matches("Unmarshal* Decode DecodeInto", name):
		e.fill(&Entry{Data: Decodes, Fails: OnTextButNames})
	}
	if e.Work.Blocks() || matches("Marshal* Encode* JSONToYAML ToUnstructured Write*", name) {
		e.fill(&Entry{Fails: Independently})
	}
	if returnsError(sig) && matches(parsers, name) {
		e.fill(&Entry{Fails: OnText})
	}
	if e.Effect == Pure && e.mayWriteMore(sig) {
		e.Effect = Confined
	}
}

// parsers matches the functions that fail if the text which they are given is malformed.
const parsers = `*Parse* Unmarshal* Decode* Compile* Validate* Unquote* Split* *FromString FromUnstructured* *ToJSON *AsSelector *AsMap
	LoadLocation Load NewVersion NewConstraint* NewRequirement New*ForConfig* *ClientConfig *FromKubeConfig *KeyPair`

// mayWriteMore reports whether a function from a package of pure ones may yet
// write what no row lists: it has no result to show, or can reach its receiver.
func (e *Entry) mayWriteMore(sig *types.Signature) bool {
	switch {
	case e.Work != 0:
		return true
	case len(e.Mutates) > 0 || e.NewError || e.Errors != 0 || e.Accessor.Field != "" && !e.Accessor.Sets:
		return false
	case sig.Results().Len() == 0 || sig.Results().Len() == 1 && returnsError(sig):
		return true
	case sig.Recv() == nil || e.ReadOnly:
		return false
	}
	_, byAddress := sig.Recv().Type().(*types.Pointer)
	return byAddress || types.IsInterface(sig.Recv().Type())
}

// anyMethod holds for the methods of every type, by their names alone.
var anyMethod = []row{
	{"DeepCopy DeepCopyObject", Entry{Object: ReturnsCopy}},
	{"DeepCopyInto", Entry{Object: CopiesInto, Mutates: secondPointee}},
	{"DeepCopy*", Entry{Copy: Deep, Data: Copies, Effect: Pure}},
	{"Wait", Entry{Group: callgraph.Awaits}},
	{"Done", Entry{Group: callgraph.Leaves}},
	{"GetName", Entry{Data: Names}},
	{"GetNamespace GetUID GetResourceVersion GetKind GetAPIVersion GetObjectKind GroupVersionKind", Entry{Data: Sanitizes}},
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
	case registersSync(fn):
		e.fill(&Entry{Callback: Sync})
	case leadsToClient(fn):
		e.Effect, e.ReadOnly = Pure, true
	case strings.HasPrefix(fn.Name(), "With") && IsApplyConfiguration(fn.Signature().Recv().Type()):
		e.fill(&Entry{Step: configurationStep(fn.Name()), Mutates: firstPointee, Aliases: sameValue, Effect: Pure})
	case within(fn.Pkg().Path(), MetaV1Path):
		e.fill(accessor(fn))
	}
}

// TestsZero reports whether callee is a method that is true if its receiver is not set.
func TestsZero(callee types.Object) bool {
	fn, ok := callee.(*types.Func)
	return ok && fn.Name() == "IsZero" && fn.Signature().Recv() != nil && fn.Signature().Params().Len() == 0
}

// registersSync matches the methods of wrangler's controllers, generic or generated.
//
//	OnChange(ctx, name string, sync func(key string, obj T) (T, error))
func registersSync(fn *types.Func) bool {
	params := fn.Signature().Params()
	if !matches("OnChange OnRemove AddGenericHandler AddGenericRemoveHandler", fn.Name()) || params.Len() != 3 {
		return false
	}
	sync, ok := params.At(2).Type().Underlying().(*types.Signature)
	return ok && sync.Params().Len() == 2 && returnsError(sync) && IsObject(sync.Params().At(1).Type())
}

// leadsToClient matches the steps from a clientset or a lister to its methods.
//
//	cs.AppsV1().Deployments(ns)
func leadsToClient(fn *types.Func) bool {
	sig := fn.Signature()
	if sig.Params().Len() > 1 || sig.Results().Len() != 1 {
		return false
	}
	recv, result := sig.Recv().Type(), sig.Results().At(0).Type()
	if !types.IsInterface(result) {
		return false
	}
	// A generated group's interface embeds a FoosGetter for each kind.
	generated := hasMethod(recv, "Discovery") || hasMethod(recv, "RESTClient") || strings.HasSuffix(TypeName(recv), "Getter")
	if generated || IsLibrary(fn.Pkg()) {
		patch := method(result, "Patch")
		if patch != nil && byShape(patch).IsRequest() || hasMethod(result, "RESTClient") || fn.Name() == "RESTClient" {
			return true
		}
	}
	return hasListerList(recv) && hasListerList(result)
}

func configurationStep(method string) Step {
	switch method {
	case "WithResourceVersion":
		return SetsVersion
	case "WithName":
		return SetsName
	}
	return Continues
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
