package kube

import (
	"go/ast"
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
)

// String returns a verb phrase.
func (w Work) String() string {
	return [...]string{
		"", "writes to the API server", "reads from the API server", "calls the API server",
		"makes an HTTP request", "makes a network call", "queries a database", "runs a command",
		"does file I/O", "sleeps", "polls", "runs a retry", "makes a blocking call",
		"lists a cache", "converts an unstructured object", "sends on a channel",
	}[w]
}

// Blocks reports whether the work waits for a server, a disk or a clock.
func (w Work) Blocks() bool { return w != 0 && w < CacheList }

// A workRow lists, separated by spaces, the members of a package that do one
// kind of work. A final * stands for any ending.
type workRow struct {
	work    Work
	members string
}

var workTable = map[string][]workRow{
	"time": {{Sleep, "Sleep"}},
	"net":  {{Network, "Dial* Lookup* Resolve* Dialer.Dial* Resolver.Lookup* Conn.Read Conn.Write conn.Read conn.Write"}},
	"net/http": {{HTTP, "Get Head Post PostForm Client.Do Client.Get Client.Head Client.Post Client.PostForm " +
		"RoundTripper.RoundTrip Transport.RoundTrip"}},
	"net/rpc":    {{Network, "Dial* Client.Call"}},
	"net/smtp":   {{Network, "Dial SendMail"}},
	"crypto/tls": {{Network, "Dial* Dialer.Dial*"}, {FileIO, "LoadX509KeyPair"}},
	"database/sql": {{SQL, "DB.Begin* DB.Conn DB.Exec* DB.Ping* DB.Prepare* DB.Query* Conn.Begin* Conn.Exec* Conn.Ping* " +
		"Conn.Prepare* Conn.Query* Tx.Commit Tx.Exec* Tx.Prepare* Tx.Query* Stmt.Exec* Stmt.Query*"}},
	"os/exec": {{Exec, "Cmd.CombinedOutput Cmd.Output Cmd.Run Cmd.Start Cmd.Wait"}},
	"os": {
		{FileIO, "Chmod Chown Chtimes CopyFS Create CreateTemp Lchown Link Lstat Mkdir* Open OpenFile OpenInRoot ReadDir " +
			"ReadFile Readlink Remove RemoveAll Rename Stat Symlink Truncate WriteFile File.Read* File.Sync File.Truncate " +
			"File.Write* Root.Create Root.Mkdir* Root.Open* Root.Read* Root.Re* Root.WriteFile"},
		{Exec, "StartProcess Process.Wait"},
	},
	"fmt":           {{FileIO, "Fprint* Fscan*"}},
	"io":            {{FileIO, "Copy* ReadAll ReadFull WriteString"}},
	"encoding/json": {{FileIO, "NewDecoder NewEncoder"}},
	"text/template": {{FileIO, "ParseFiles ParseGlob Template.ParseFiles Template.ParseGlob Template.Execute*"}},
	"syscall":       {{FileIO, "Mount Unmount"}},
	"io/ioutil":     {{FileIO, "ReadDir ReadFile TempDir TempFile WriteFile"}},
	"path/filepath": {{FileIO, "EvalSymlinks Glob Walk WalkDir"}},

	"golang.org/x/time/rate":   {{Sleep, "Limiter.Wait*"}},
	"k8s.io/utils/clock":       {{Sleep, "Clock.Sleep RealClock.Sleep"}},
	"golang.org/x/sys/unix":    {{FileIO, "Mount Unmount"}},
	"k8s.io/mount-utils":       {{Exec, "Interface.Mount* Interface.Unmount CleanupMount*"}},
	"k8s.io/kubectl/pkg/drain": {{APIWrite, "RunCordonOrUncordon RunNodeDrain Helper.Delete* Helper.EvictPod"}},
	"k8s.io/utils/exec":        {{Exec, "Cmd.CombinedOutput Cmd.Output Cmd.Run Cmd.Start Cmd.Wait"}},

	"k8s.io/apimachinery/pkg/util/wait": {
		{Polling, "Poll* Until* NonSlidingUntil* JitterUntil* BackoffUntil* Forever WaitFor* DelayFunc.Until"},
		{Retrying, "ExponentialBackoff*"},
	},
	"k8s.io/apimachinery/pkg/runtime": {
		{Conversion, "UnstructuredConverter.FromUnstructured unstructuredConverter.FromUnstructured* Scheme.Convert ObjectConvertor.Convert"},
	},
	toolsCachePath: {
		{Polling, "WaitForCacheSync WaitForNamedCacheSync* WaitFor"},
		{CacheList, "ListAll* Store.ListKeys Indexer.IndexKeys"},
	},
	"k8s.io/client-go/informers":                 {{Polling, "SharedInformerFactory.WaitForCacheSync*"}},
	"k8s.io/client-go/dynamic/dynamicinformer":   {{Polling, "DynamicSharedInformerFactory.WaitForCacheSync*"}},
	"k8s.io/client-go/metadata/metadatainformer": {{Polling, "SharedInformerFactory.WaitForCacheSync*"}},
	"k8s.io/client-go/rest":                      {{APIRequest, "Request.Do Request.DoRaw Request.Stream Request.Watch ResponseWrapper.*"}},
	"k8s.io/client-go/tools/clientcmd":           {{FileIO, "BuildConfigFromFlags LoadFromFile WriteToFile"}},
	"k8s.io/client-go/tools/pager":               {{APIRead, "ListPager.*"}},
	"k8s.io/client-go/tools/remotecommand":       {{APIRequest, "Executor.Stream*"}},
	"k8s.io/client-go/tools/watch":               {{Polling, "Until* ListWatchUntil"}},
	"k8s.io/client-go/util/flowcontrol":          {{Sleep, "RateLimiter.Accept RateLimiter.Wait"}},
	"k8s.io/client-go/util/retry":                {{Retrying, "RetryOnConflict OnError"}},
	"k8s.io/client-go/discovery": {
		{APIRead, "DiscoveryClient.Server* ServerGroupsInterface.* ServerResourcesInterface.* ServerVersionInterface.*"},
	},
	crPkgPath + "cache":          {{Polling, "Informers.WaitForCacheSync"}},
	crPkgPath + "cache/cacheapi": {{Polling, "Informers.WaitForCacheSync"}},
	controllerutilPath:           {{APIWrite, "CreateOrUpdate CreateOrPatch"}},

	"github.com/avast/retry-go":     {{Retrying, "Do DoWithData Retrier.Do RetrierWithData.Do"}},
	"github.com/cenkalti/backoff":   {{Retrying, "Retry*"}},
	"github.com/sethvargo/go-retry": {{Retrying, "Do DoValue Constant Exponential Fibonacci"}},

	"github.com/go-resty/resty":             {{HTTP, "Request.Delete Request.Execute Request.Get Request.Head Request.Patch Request.Post Request.Put Request.Send"}},
	"github.com/IBM/sarama":                 {{Network, "SyncProducer.SendMessage*"}},
	"github.com/Shopify/sarama":             {{Network, "SyncProducer.SendMessage*"}},
	"github.com/jmoiron/sqlx":               {{SQL, "DB.Get* DB.MustExec* DB.NamedExec* DB.NamedQuery* DB.Query* DB.Select* Tx.Get* Tx.NamedExec* Tx.Select*"}},
	"gorm.io/gorm":                          {{SQL, "DB.Count DB.Create* DB.Delete DB.Exec DB.Find* DB.First* DB.Last DB.Save DB.Scan DB.Take DB.Transaction DB.Update*"}},
	"github.com/spf13/afero":                {{FileIO, "ReadDir ReadFile WriteFile"}},
	"github.com/hashicorp/go-retryablehttp": {{HTTP, "Get Head Post* Client.Do Client.Get Client.Head Client.Post*"}},
}

// serviceClients are the libraries in which every method that takes a context talks to a server.
var serviceClients = []struct {
	prefix string
	work   Work
}{
	{"cloud.google.com/go/storage", Network},
	{"github.com/Azure/azure-sdk-for-go/", HTTP},
	{"github.com/aws/aws-sdk-go-v2/service/", HTTP},
	{"github.com/aws/aws-sdk-go/service/", HTTP},
	{"github.com/docker/docker/client", HTTP},
	{"github.com/go-redis/redis", Network},
	{"github.com/google/go-github", HTTP},
	{"github.com/hashicorp/vault/api", HTTP},
	{"github.com/jackc/pgx", SQL},
	{"github.com/redis/go-redis", Network},
	{"github.com/segmentio/kafka-go", Network},
	{"go.etcd.io/etcd/client", Network},
	{"go.mongodb.org/mongo-driver", SQL},
}

// WorkOf returns the slow thing that a client's method or a library function
// does, or zero. It leaves out controller-runtime's Get and List, whose work
// depends on where the client came from; see [ReaderSourceOf].
func WorkOf(callee types.Object) Work {
	if op, ok := API(callee); ok {
		return op.work(callee.(*types.Func))
	}
	if Name(callee) == runtimePath+".CreateOrUpdate" { // a variable
		return APIWrite
	}
	fn, ok := callee.(*types.Func)
	if !ok || fn.Pkg() == nil {
		return 0
	}
	path := withoutMajorVersion(fn.Pkg().Path())
	if rows, ok := workTable[path]; ok {
		name := memberName(fn)
		for _, row := range rows {
			if listsMember(row.members, name) {
				return row.work
			}
		}
		return 0
	}
	sig := fn.Signature()
	if sig.Recv() == nil || sig.Params().Len() == 0 || !IsContext(sig.Params().At(0).Type()) {
		return 0
	}
	// A builder such as WithContext returns its receiver and sends nothing.
	if sig.Results().Len() == 0 || types.Identical(sig.Results().At(0).Type(), sig.Recv().Type()) {
		return 0
	}
	for _, client := range serviceClients {
		if strings.HasPrefix(path, client.prefix) && !strings.HasPrefix(memberName(fn), "Pipeline") {
			return client.work
		}
	}
	return 0
}

func (op Op) work(method *types.Func) Work {
	switch {
	case op.Client == Lister && op.Verb == List:
		return CacheList
	case op.Client == Lister:
		return 0
	case op.Verb.Writes():
		return APIWrite
	case op.Client == Clientset, op.Verb == Watch, strings.HasPrefix(memberName(method), "SubResource"):
		return APIRead
	}
	return 0
}

// RemoteWork returns the work of a function whose body is out of sight but
// whose signature is that of a remote call, or zero:
//
//	Check(ctx, request, ...grpc.CallOption) (*Reply, error)
//	Exec(query, ...any) (sql.Result, error)
//	Fetch(ctx, id) (*Item, *http.Response, error)
//	Do(ctx, interface{ Perform(*http.Request) (*http.Response, error) }) (*Reply, error)
func RemoteWork(sig *types.Signature) Work {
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

// CallsInline reports whether a library function calls its func arguments
// before it returns, every time.
func CallsInline(fn *types.Func) bool {
	if fn.Pkg() == nil {
		return false
	}
	members, ok := inlineCallers[fn.Pkg().Path()]
	return ok && listsMember(members, memberName(fn))
}

var inlineCallers = map[string]string{
	"slices":                              "*",
	"maps":                                "*",
	"sort":                                "*",
	"sync":                                "Map.Range",
	"golang.org/x/exp/slices":             "*",
	"golang.org/x/sync/singleflight":      "Group.Do",
	"github.com/samber/lo":                "ForEach* Filter* FlatMap Map Find* ContainsBy SomeBy EveryBy",
	"k8s.io/apimachinery/pkg/api/meta":    "EachListItem*",
	"k8s.io/apimachinery/pkg/util/errors": "AggregateGoroutines",
	"k8s.io/client-go/util/workqueue":     "ParallelizeUntil",
	unstructuredPath:                      "UnstructuredList.EachListItem* Unstructured.EachListItem*",
}

// Spares reports whether the operands of a call of fn, its receiver first,
// spare it the work that [WorkOf] gives.
func Spares(info *types.Info, fn types.Object, operands []ast.Expr) bool {
	if len(operands) == 0 || fn.Pkg() == nil {
		return false
	}
	isFile := func(e ast.Expr) bool {
		if sel, ok := e.(*ast.SelectorExpr); ok {
			if name := Name(info.Uses[sel.Sel]); name == "os.Stdout" || name == "os.Stderr" {
				return false // writing there is logging
			}
		}
		return TypeName(info.TypeOf(e)) == "os.File"
	}
	switch path := fn.Pkg().Path(); {
	case path == "fmt", strings.HasPrefix(Name(fn), "os.File."):
		return !isFile(operands[0])
	case takesStream(fn):
		return !slices.ContainsFunc(operands, isFile)
	case path == "k8s.io/client-go/discovery":
		return methodSignature(info.TypeOf(operands[0]), "Invalidate") != nil
	case fn.Name() == "Convert" && len(operands) > 1:
		return WorkOf(fn) == Conversion && !IsUnstructured(info.TypeOf(operands[1]))
	}
	return false
}

// DependsOnOperands reports whether only [Spares] can tell that a call of fn does any work.
func DependsOnOperands(fn types.Object) bool {
	return takesStream(fn) || fn.Name() == "Convert"
}

// takesStream reports whether fn is in the table for when its reader or writer is a file.
func takesStream(fn types.Object) bool {
	return listsMember("fmt.* io.* encoding/json.* text/template.Template.Execute*", Name(fn))
}

// IsTimerChannel reports whether t is the channel of a timer or a ticker.
func IsTimerChannel(t types.Type) bool {
	channel, ok := t.Underlying().(*types.Chan)
	return ok && channel.Dir() == types.RecvOnly && TypeName(channel.Elem()) == "time.Time"
}

// StopsTimer reports whether callee is the Stop of a timer.
func StopsTimer(callee types.Object) bool {
	return Name(callee) == "time.Timer.Stop" || Name(callee) == "k8s.io/utils/clock.Timer.Stop"
}

// IsGroup reports whether t is a group of goroutines that can be waited for.
func IsGroup(t types.Type) bool {
	return slices.Contains([]string{
		"sync.WaitGroup", "golang.org/x/sync/errgroup.Group", "k8s.io/apimachinery/pkg/util/wait.Group",
	}, untypedName(t))
}

func listsMember(members, name string) bool {
	for member := range strings.FieldsSeq(members) {
		if prefix, open := strings.CutSuffix(member, "*"); member == name || open && strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

func withoutMajorVersion(path string) string {
	trimmed := strings.TrimRight(path, "0123456789")
	if base, ok := strings.CutSuffix(trimmed, "/v"); ok && !strings.HasPrefix(path, "k8s.io/") {
		return base
	}
	return path
}
