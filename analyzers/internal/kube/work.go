package kube

import (
	"go/types"
	"slices"
	"strings"
)

// Work is a kind of slow thing that a call does.
type Work int

// The kinds of work. Those from CacheList on are heavy but wait for no server.
const (
	APIWrite Work = iota + 1
	APIRead
	APIRequest
	HTTP
	Network
	SQL
	Exec
	FileIO
	Sleep
	Polling
	Retrying
	// Configured is a call that the settings name as blocking.
	Configured
	CacheList
	Conversion
	ChannelSend
	// FileLookup asks about a file, which the kernel answers from memory.
	FileLookup
)

// String returns a verb phrase.
func (w Work) String() string {
	return [...]string{
		"", "writes to the API server", "reads from the API server", "calls the API server",
		"makes an HTTP request", "makes a network call", "queries a database", "runs a command",
		"does file I/O", "sleeps", "polls", "runs a retry", "makes a blocking call",
		"lists a cache", "converts an unstructured object", "sends on a channel", "looks up a file",
	}[w]
}

// Blocks reports whether the work waits for a server, a disk or a clock.
func (w Work) Blocks() bool { return w != 0 && w < CacheList }

// A Condition is what a call's operands must be for it to do its work.
type Condition int

const (
	// OnFile needs a file among the operands, which most readers and writers are not.
	OnFile Condition = iota + 1
	// OnUnstructured needs an unstructured object as the first argument.
	OnUnstructured
	// UnlessConsole holds unless the receiver is os.Stdout or os.Stderr.
	UnlessConsole
	// UnlessCached holds unless an operand is a discovery client with a cache.
	UnlessCached
)

// Presumed reports whether the condition is taken to hold where the operands are not known.
func (c Condition) Presumed() bool { return c != OnFile && c != OnUnstructured }

// Holds reports whether operands of these types meet the condition. OnDisk says
// whether one that is an *os.File is a file, and not the console.
func (c Condition) Holds(operands []types.Type, onDisk func(operand int) bool) bool {
	switch c {
	case OnFile, UnlessConsole:
		for i, t := range operands {
			if TypeName(t) == "os.File" && onDisk(i) {
				return true
			}
		}
		return false
	case OnUnstructured:
		return len(operands) < 2 || IsUnstructured(operands[1])
	case UnlessCached:
		return !slices.ContainsFunc(operands, func(t types.Type) bool {
			return hasMethod(t, "Invalidate") || hasMethod(t, "InvalidateWithContext")
		})
	}
	return true
}

// RemoteWork returns the work of a function whose body is out of sight but
// whose signature is that of a remote call, or zero:
//
//	Check(ctx, request, ...grpc.CallOption) (*Reply, error)
//	Exec(query, ...any) (sql.Result, error)
//	Fetch(ctx, id) (*Item, *http.Response, error)
//	Do(ctx, interface{ Perform(*http.Request) (*http.Response, error) }) (*Reply, error)
func RemoteWork(callee types.Object) Work {
	sig, ok := callee.Type().Underlying().(*types.Signature)
	if !ok || callee.Pkg() == nil || callee.Pkg().Path() == "net/http" { // its rows say which send anything
		return 0
	}
	params := sig.Params()
	if sig.Variadic() {
		options, ok := params.At(params.Len() - 1).Type().(*types.Slice)
		if ok && IsContext(params.At(0).Type()) && isCallOption(options.Elem()) {
			return Network
		}
	}
	if returnsResponse(sig) {
		return HTTP
	}
	if sig.Results().Len() > 0 && sig.Variadic() && strings.HasPrefix(TypeName(sig.Results().At(0).Type()), "database/sql.R") {
		return SQL
	}
	if params.Len() == 2 && IsContext(params.At(0).Type()) {
		if transport, ok := params.At(1).Type().Underlying().(*types.Interface); ok && transport.NumMethods() == 1 &&
			returnsResponse(transport.Method(0).Signature()) {
			return HTTP
		}
	}
	return 0
}

func isCallOption(t types.Type) bool {
	name := untypedName(t)
	return name == "google.golang.org/grpc.CallOption" || name == "github.com/googleapis/gax-go/v2.CallOption" ||
		name == "google.golang.org/api/googleapi.CallOption"
}

func returnsResponse(sig *types.Signature) bool {
	n := sig.Results().Len()
	return n >= 2 && untypedName(sig.Results().At(n-2).Type()) == "net/http.Response"
}
