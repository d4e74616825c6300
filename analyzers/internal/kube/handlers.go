package kube

import (
	"go/types"
	"strings"
)

// A CallbackKind says why a library calls a function for each object it watches.
type CallbackKind int

// The first five belong to client-go's informers, typed or not; the next
// three to controller-runtime; the next two to the stores of both.
const (
	OnAdd CallbackKind = iota + 1
	OnUpdate
	OnDelete
	// OnEvent is an informer callback whose event is not known.
	OnEvent
	Filter
	EventHandler
	MapFunc
	Predicate
	Transform
	Index
	// Sync is a function that a library's worker calls with the cached object
	// of each key in its queue, or with nil if that is gone.
	Sync
)

func (k CallbackKind) String() string {
	return [...]string{
		"", "add handler", "update handler", "delete handler", "event handler", "filter",
		"event handler", "map func", "predicate", "transform", "index func", "sync handler",
	}[k]
}

// IsHandler is false for a store's functions, whose work no queue could take,
// and for those that a queue already calls.
func (k CallbackKind) IsHandler() bool { return k < Transform }

// An Object is the place where a callback receives a cached object.
type Object struct {
	// Param does not count the receiver.
	Param int
	// Field is empty when the parameter is the object itself.
	Field string
}

var informerFields = map[string]CallbackKind{"AddFunc": OnAdd, "UpdateFunc": OnUpdate, "DeleteFunc": OnDelete}

// FieldCallback returns the kind of callback that a field of the struct type
// owner holds, or zero.
func FieldCallback(owner types.Type, field string) CallbackKind {
	switch untypedName(owner) {
	case CachePath + ".ResourceEventHandlerFuncs", CachePath + ".ResourceEventHandlerDetailedFuncs":
		return informerFields[field]
	case CachePath + ".FilteringResourceEventHandler":
		if field == "FilterFunc" {
			return Filter
		}
	case crPkgPath + "handler.Funcs":
		return EventHandler
	case crPkgPath + "predicate.Funcs":
		return Predicate
	}
	return 0
}

var callbackTypes = map[string]CallbackKind{
	CachePath + ".TransformFunc":             Transform,
	CachePath + ".IndexFunc":                 Index,
	crPkgPath + "client.IndexerFunc":         Index,
	crPkgPath + "cache/cacheapi.IndexerFunc": Index,
	crPkgPath + "handler.MapFunc":            MapFunc,
	crPkgPath + "handler.ToRequestsFunc":     MapFunc,
}

// TypeCallback returns the kind of callback that any value of the func type t is, or zero.
func TypeCallback(t types.Type) CallbackKind {
	return callbackTypes[untypedName(t)]
}

var informerMethods = map[string]CallbackKind{"OnAdd": OnAdd, "OnUpdate": OnUpdate, "OnDelete": OnDelete}

// MethodCallback returns the kind of callback that a method is because its
// type has the shape of a handler or a predicate, or zero.
func MethodCallback(fn *types.Func) CallbackKind {
	sig := fn.Signature()
	if sig.Recv() == nil {
		return 0
	}
	if kind := informerMethods[fn.Name()]; kind != 0 && IsInformerHandler(sig.Recv().Type()) {
		return kind
	}
	params := sig.Params()
	for i := range params.Len() {
		if untypedName(params.At(i).Type()) != crPkgPath+"event."+fn.Name()+"Event" {
			continue
		}
		switch results := sig.Results().Len(); {
		case results == 1 && params.Len() == 1:
			return Predicate
		case results == 0 && i == params.Len()-2 && IsQueue(params.At(i+1).Type()):
			return EventHandler
		}
	}
	return 0
}

// IsInformerHandler reports whether t has the methods of client-go's
// ResourceEventHandler, of any version, or of its typed form.
func IsInformerHandler(t types.Type) bool {
	for name := range informerMethods {
		sig := methodSignature(t, name)
		if sig == nil || sig.Results().Len() > 0 || sig.Params().Len() == 0 {
			return false
		}
	}
	deleted := methodSignature(t, "OnDelete").Params()
	return deleted.Len() == 1 && methodSignature(t, "OnUpdate").Params().Len() == 2 &&
		(isEmptyInterface(deleted.At(0).Type()) || IsDeletedObject(deleted.At(0).Type()))
}

// IsFilteringHandler reports whether t is client-go's pair of a FilterFunc and a Handler.
func IsFilteringHandler(t types.Type) bool {
	return untypedName(t) == CachePath+".FilteringResourceEventHandler"
}

// IsTombstone reports whether t is cache.DeletedFinalStateUnknown.
func IsTombstone(t types.Type) bool {
	_, pointer := types.Unalias(t).(*types.Pointer)
	return !pointer && untypedName(t) == CachePath+".DeletedFinalStateUnknown"
}

// SeesTombstones reports whether a callback of this kind and signature is
// given tombstones as its first argument, unless a filter keeps them out.
func (k CallbackKind) SeesTombstones(sig *types.Signature) bool {
	return (k == OnDelete || k == Filter) && sig.Params().Len() == 1 && isEmptyInterface(sig.Params().At(0).Type())
}

// Objects returns where a callback with this signature receives cached objects.
func Objects(sig *types.Signature) []Object {
	var objects []Object
	for i := range sig.Params().Len() {
		t := sig.Params().At(i).Type()
		_, basic := t.Underlying().(*types.Basic)
		switch name := untypedName(t); {
		case name == crPkgPath+"event.UpdateEvent":
			objects = append(objects, Object{i, "ObjectOld"}, Object{i, "ObjectNew"})
		case strings.HasPrefix(name, crPkgPath+"event."), name == crPkgPath+"handler.MapObject":
			objects = append(objects, Object{i, "Object"})
		case IsDeletedObject(t):
			objects = append(objects, Object{i, "OptionalObj"})
		case !basic && name != "context.Context" && !IsQueue(t):
			objects = append(objects, Object{Param: i})
		}
	}
	return objects
}

// IsDeletedObject reports whether t is what a typed delete handler is given.
func IsDeletedObject(t types.Type) bool {
	return untypedName(t) == CachePath+".DeletedObject"
}

// An InformerUse is what a function does with an informer or its cache.
type InformerUse int

const (
	// AddsHandler registers a handler.
	AddsHandler InformerUse = iota + 1
	// RemovesHandler ends the events for a handler.
	RemovesHandler
	// MakesInformer makes an informer with a handler, and returns its store first.
	MakesInformer
	// StartsInformers runs an informer, or a factory's informers, until its argument ends.
	StartsInformers
	// AwaitsCaches waits until informers have synced.
	AwaitsCaches
	// VisitsCache calls its last argument with each of a store's objects.
	VisitsCache
	// NarrowsLister returns a lister, as Pods(namespace) does.
	NarrowsLister
	// MakesStore makes a store that is no informer's.
	MakesStore
	// SelectsOne returns the options for a watch of one object.
	SelectsOne
	// SplitsKey returns the namespace and the name in a store's key.
	SplitsKey
)
