package check

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"go/types"
	"io"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/objectpath"

	"github.com/ctrlvet/ctrlvet/analyzers"
)

// gob numbers types in the order in which a process first encodes them. Fixing
// that order gives equal facts equal bytes in every run, so that the importers
// of an edited package stay cached.
func init() {
	encoder := gob.NewEncoder(io.Discard)
	_ = encoder.Encode([]factHeader{})
	for _, kind := range newCodec(analyzers.All()) {
		_ = encoder.EncodeValue(reflect.New(kind.Elem())) // encoding a real one reports the error
	}
}

// A codec turns a package's facts into bytes and back. It lists their types.
type codec []reflect.Type

func newCodec(rules []*analysis.Analyzer) codec {
	var c codec
	for _, a := range WithRequirements(rules) {
		for _, fact := range a.FactTypes {
			c = append(c, reflect.TypeOf(fact))
		}
	}
	return c
}

// A factHeader says what a fact is about. The path is empty for the package.
type factHeader struct {
	Object objectpath.Path
	Kind   int
}

// encode also drops from the table the facts about objects that importers cannot
// name, so that they see the same whether or not it went through the cache.
func (c codec) encode(table *factTable) ([]byte, error) {
	var paths objectpath.Encoder
	var headers []factHeader
	kept := newFactTable(table.pkg)
	for _, key := range table.order {
		header := factHeader{Kind: slices.Index(c, key.kind)}
		if key.object != nil {
			var err error
			if header.Object, err = paths.For(key.object); err != nil {
				continue
			}
		}
		headers = append(headers, header)
		kept.put(key.object, table.facts[key])
	}
	*table = *kept

	var data bytes.Buffer
	encoder := gob.NewEncoder(&data)
	err := encoder.Encode(headers)
	for _, key := range table.order {
		if err == nil {
			err = encoder.Encode(table.facts[key])
		}
	}
	if err != nil {
		return nil, fmt.Errorf("internal failure in encoding the facts of %s: %w", table.pkg.Path(), err)
	}
	return data.Bytes(), nil
}

func (c codec) decode(pkg *types.Package, data []byte) (table *factTable, err error) {
	table = newFactTable(pkg)
	decoder := gob.NewDecoder(bytes.NewReader(data))
	var headers []factHeader
	err = decoder.Decode(&headers)
	for _, header := range headers {
		var object types.Object
		if err == nil && header.Object != "" {
			object, err = objectpath.Object(pkg, header.Object)
		}
		if fact := reflect.New(c[header.Kind].Elem()).Interface().(analysis.Fact); err == nil {
			err = decoder.Decode(fact)
			table.put(object, fact)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("internal failure in decoding the facts of %s: %w", pkg.Path(), err)
	}
	return table, nil
}
