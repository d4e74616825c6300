package retry

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// A class is what a type is to a retry.
type class uint8

const (
	otherClass class = iota
	boolClass
	errorClass
	objectClass
	collectionClass // a map or a slice
	funcClass
	contextClass
)

// A typeInfo is all that the model needs of a type.
type typeInfo struct {
	Class class
	// Name is that of a concrete API object's type.
	Name string
}

func (p *program) info(t types.Type) typeInfo {
	if _, basic := t.(*types.Basic); basic {
		return classify(t)
	}
	info, ok := p.types[t]
	if !ok {
		info = classify(t)
		p.types[t] = info
	}
	return info
}

func (p *program) class(t types.Type) class { return p.info(t).Class }

func classify(t types.Type) typeInfo {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if u.Info()&types.IsBoolean != 0 {
			return typeInfo{Class: boolClass}
		}
	case *types.Map, *types.Slice:
		return typeInfo{Class: collectionClass}
	case *types.Signature:
		return typeInfo{Class: funcClass}
	case *types.Interface, *types.Pointer, *types.Struct:
		switch isObject := kube.IsObject(t); {
		case isObject && !types.IsInterface(t):
			return typeInfo{objectClass, kube.TypeName(t)}
		case isObject:
			return typeInfo{Class: objectClass}
		case kube.IsError(t):
			return typeInfo{Class: errorClass}
		case kube.IsContext(t):
			return typeInfo{Class: contextClass}
		}
	}
	return typeInfo{}
}

// isRelevant reports whether a retry may depend on what a function does with
// a value of type t: an object or a part of one, an error or a func.
func (p *program) isRelevant(t types.Type) bool {
	switch p.class(t) {
	case objectClass, errorClass, funcClass:
		return true
	case collectionClass:
		elem := gotype.Elem(t)
		return gotype.Is(elem, types.IsString) || p.class(elem) != collectionClass && p.isRelevant(elem)
	}
	fields, ok := gotype.Deref(t).Underlying().(*types.Struct)
	if !ok {
		return kube.IsPatch(t) || kube.TypeName(t) == "" && types.IsInterface(t)
	}
	return kube.IsAPIType(t) || slices.ContainsFunc(slices.Collect(fields.Fields()), func(field *types.Var) bool {
		return p.class(field.Type()) == objectClass || p.class(field.Type()) == errorClass
	})
}

// isError reports whether t is an error or a list of them.
func (p *program) isError(t types.Type) bool {
	return t != nil && (p.class(t) == errorClass || p.class(t) == collectionClass && p.class(gotype.Elem(t)) == errorClass)
}
