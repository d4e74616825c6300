package kube

import "github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"

var standardLibrary = []section{
	{paths: builtinPath, rows: []row{
		{"panic", Entry{Ends: Panics}},
		{"clear copy delete", Entry{Mutates: firstElements}},
		{everything, Entry{Effect: Pure}},
	}},
	{paths: "bytes/... cmp/... errors/... maps/... path/... regexp/... slices/... sort/... strconv/... strings/...", rows: []row{
		{everything, Entry{Effect: Pure}},
	}},
	{paths: "encoding/... reflect/...", rows: []row{{everything, Entry{Effect: Confined}}}},

	{paths: "slices golang.org/x/exp/slices", unpinned: "x/exp", rows: []row{
		{"Compact CompactFunc Delete DeleteFunc Replace", Entry{Mutates: firstElements, Aliases: sameValue}},
		{"Reverse Sort SortFunc SortStableFunc", Entry{Mutates: firstElements}},
		{"AppendSeq Insert", Entry{Effect: Confined}},
		{"Clip", Entry{Aliases: sameValue}},
		{"Clone", Entry{Copy: Shallow, Object: ReturnsCopy}},
		{"All Backward Clone Collect Insert SortedFunc SortedStableFunc Values", Entry{Aliases: sameElements}},
		{"Chunk", Entry{Aliases: []Alias{{At: "[].[]", From: "[]"}}}},
		{"Concat", Entry{Aliases: []Alias{{At: "[]", From: "[].[]"}}}},
		{"MaxFunc MinFunc", Entry{Aliases: anElement}},
		{"All Backward Clone Collect Sorted Values", Entry{Data: Copies}},
		{"All Backward Clip Clone Collect Compact* Delete* SortedFunc SortedStableFunc Values", Entry{Passes: callgraph.PassesAll}},
		{"Concat", Entry{Passes: callgraph.Concatenates}},
		{"Equal", Entry{Data: Compares}},
		{"Contains", Entry{Data: Validates}},
		{"ContainsFunc DeleteFunc IndexFunc", Entry{Calls: repeatedly(1, elementOf(0))}},
		{"CompactFunc IsSortedFunc MaxFunc MinFunc SortFunc SortStableFunc SortedFunc SortedStableFunc", Entry{Calls: repeatedly(1, elementOf(0), elementOf(0))}},
		{"CompareFunc EqualFunc", Entry{Calls: repeatedly(2, elementOf(0), elementOf(1))}},
		{"BinarySearchFunc", Entry{Calls: repeatedly(2, elementOf(0), whole(1))}},
		{"Collect Sorted", Entry{Calls: once(0)}},
		{"AppendSeq", Entry{Calls: once(1)}},
	}},
	{paths: "maps golang.org/x/exp/maps", unpinned: "x/exp", rows: []row{
		{"Copy DeleteFunc Insert", Entry{Mutates: firstElements}},
		{"Clone", Entry{Copy: Shallow, Object: ReturnsCopy}},
		{"All Clone Collect Values", Entry{Aliases: sameElements, Data: Copies, Passes: callgraph.PassesAll}},
		{"Equal", Entry{Data: Compares}},
		{"DeleteFunc", Entry{Calls: repeatedly(1, keyOfFirst, elementOf(0))}},
		{"EqualFunc", Entry{Calls: repeatedly(2, elementOf(0), elementOf(1))}},
		{"Collect", Entry{Calls: once(0)}},
		{"Insert", Entry{Calls: once(1)}},
	}},
	{paths: "iter", rows: []row{{"Pull*", Entry{Passes: callgraph.Pulls, Effect: Pure}}}},
	{paths: "cmp", rows: []row{{"Or", Entry{Aliases: anElement, Passes: callgraph.PassesOne}}}},
	{paths: "sort", rows: []row{
		{"Slice SliceStable Sort Stable Strings Ints Float64s *Slice.Sort", Entry{Mutates: firstElements}},
		{"Reverse", Entry{Aliases: sameValue}},
		{"Find Search Slice SliceIsSorted SliceStable", Entry{Calls: repeatedly(1)}},
	}},

	{paths: "strings bytes", rows: []row{
		{"ContainsFunc FieldsFunc IndexFunc LastIndexFunc Trim*Func", Entry{Calls: repeatedly(1, elementOf(0))}},
		{"Map", Entry{Calls: repeatedly(0, elementOf(1))}},
	}},
	{paths: "strings", rows: []row{
		{"Builder.Write*", Entry{Data: Appends}},
		{"EqualFold", Entry{Data: Compares}},
		{"Contains Count HasPrefix HasSuffix Index LastIndex", Entry{Data: Searches}},
	}},
	{paths: "bytes", rows: []row{
		{"Buffer.Write*", Entry{Data: Appends}},
		{"Equal", Entry{Data: Compares}},
	}},
	{paths: "strconv", rows: []row{
		{"Quote*", Entry{Data: Sanitizes}},
		{"Atoi ParseFloat ParseInt ParseUint", Entry{Fails: OnInteger}},
		{"Append*", Entry{Effect: Confined}},
	}},
	{paths: "regexp", rows: []row{
		{"QuoteMeta", Entry{Data: Sanitizes}},
		{"Match* Regexp.Match*", Entry{Data: Validates}},
		{"Regexp.ReplaceAll*Func", Entry{Calls: repeatedly(2, elementOf(1))}},
		{"*Compile*", Entry{Fails: OnPattern}},
	}},
	{paths: "reflect", rows: []row{
		{"DeepEqual", Entry{Data: Compares, Effect: Pure}},
		{"TypeOf ValueOf", Entry{Data: Sanitizes, Effect: Pure}},
		{"Value.Set", Entry{Object: ReplacesAny}},
	}},
	{paths: "fmt", rows: []row{
		{"Errorf", Entry{Errors: FormatsError, NewError: true, Data: Wraps}},
		{"Sprintf", Entry{Data: Formats}},
		{"Print*", Entry{Effect: Logs}},
		{"Fprint*", Entry{Data: Appends}},
		{"Fprint* Fscan*", Entry{Work: FileIO, WorkIf: OnFile}},
		{"Sscan*", Entry{Fails: OnText}},
		{"Append* Scan* Sscan*", Entry{Effect: Confined}},
		{everything, Entry{Effect: Pure, Fails: Independently}},
	}},
	{paths: "errors", rows: []row{
		{"New", Entry{Errors: Flattens, NewError: true, Data: Wraps}},
		{"Join", Entry{Errors: PassesOn, Data: Wraps}},
		{"Unwrap", Entry{Errors: Unwraps}},
		{"Is", Entry{Errors: TestsOther}},
		{"As AsType", Entry{Errors: FindsInChain}},
		{"As", Entry{Effect: Confined}},
	}},

	{paths: "encoding/json", rows: []row{
		{"Marshal", Entry{Object: ReturnsCopy, Effect: Pure}},
		{"Unmarshal", Entry{Object: CopiesInto, Effect: Pure}},
		{"Unmarshal Decoder.Decode", Entry{Mutates: secondPointee}},
		{"NewDecoder NewEncoder", Entry{Work: FileIO, WorkIf: OnFile}},
	}},
	{paths: "encoding/hex", rows: []row{{"EncodeToString", Entry{Data: Sanitizes, Effect: Pure}}}},
	{paths: "encoding/base32 encoding/base64", rows: []row{{"Encoding.EncodeToString", Entry{Data: Sanitizes, Effect: Pure}}}},
	{paths: "text/template", rows: []row{
		{"ParseFiles ParseGlob Template.ParseFiles Template.ParseGlob", Entry{Work: FileIO}},
		{"Template.Execute*", Entry{Work: FileIO, WorkIf: OnFile}},
	}},

	{paths: "context", rows: []row{
		{"Background TODO WithoutCancel", Entry{Lifetime: NeverEnds}},
		{"WithDeadline* WithTimeout*", Entry{Lifetime: HasDeadline}},
		{"WithValue", Entry{Lifetime: LikeParent}},
		{"Context.Done Context.Err", Entry{Lifetime: TellsEnd}},
		{"AfterFunc", Entry{Calls: later(1)}},
	}},
	{paths: "time", rows: []row{
		{"Sleep", Entry{Work: Sleep, Clock: Pauses}},
		{"ParseDuration", Entry{Fails: OnDuration}},
		{"Timer.Stop", Entry{Clock: StopsTimer}},
		{"AfterFunc", Entry{Calls: later(1)}},
		{"After Date Now Parse* Since Unix* Until Duration.* Time.*", Entry{Effect: Pure}},
		{everything, Entry{Clock: TellsTime}},
	}},
	{paths: "sync", rows: []row{
		{"*.*Lock", Entry{Effect: Locks}},
		{"*.*Unlock", Entry{Effect: Unlocks}},
		{"Map.*Swap Map.LoadAnd* Map.LoadOr*", Entry{Effect: TestsAndSets}},
		{"Map.Range", Entry{Calls: repeatedly(1, keyOfFirst, elementOf(0))}},
		{"Once.Do", Entry{Calls: []callgraph.Callback{{Func: 1, When: callgraph.Perhaps}}}},
		{"Once*", Entry{Passes: callgraph.Memoises, Effect: Pure}},
		{"Map.Load", Entry{Passes: callgraph.PassesOne}},
		{"Map.Store", Entry{Passes: callgraph.Keeps}},
		{"WaitGroup.Add", Entry{Effect: CountsUp}},
		{"WaitGroup.Done", Entry{Effect: CountsDown}},
		{"WaitGroup.Go", Entry{Calls: joined(1)}},
	}},
	{paths: "sync/atomic", rows: []row{
		{"*Swap* *.*Swap", Entry{Effect: TestsAndSets}},
		{"Pointer.Load Value.Load", Entry{Passes: callgraph.PassesOne}},
		{"Pointer.Store Value.Store", Entry{Passes: callgraph.Keeps}},
	}},
	{paths: "sync/...", rows: []row{{everything, Entry{Effect: Synchronizes}}}},
	{paths: "flag", rows: []row{{"Parse FlagSet.Parse", Entry{StartUp: true}}}},
	{paths: "runtime", rows: []row{{"Goexit", Entry{Ends: EndsGoroutine}}}},
	{paths: "testing", rows: []row{{"*.Fatal* *.FailNow *.Skip *.Skipf *.SkipNow", Entry{Ends: EndsGoroutine}}}},

	{paths: "os", rows: []row{
		{"Exit", Entry{Ends: ExitsWithCode}},
		{"Getpid", Entry{Process: OwnProcess}},
		{"FindProcess", Entry{Process: FindsProcess}},
		{"Process.Kill Process.Signal", Entry{Process: Signals}},
		{"Interrupt Kill", Entry{Process: FatalSignal}},
		{"Stderr Stdout", Entry{Effect: Logs}},
		{"IsExist IsNotExist IsPermission IsTimeout", Entry{Errors: TestsOther}},
		{"WriteFile", Entry{Data: Saves}},
		{`Chmod Chown Chtimes CopyFS Create CreateTemp Lchown Link Mkdir* Open OpenFile OpenInRoot ReadDir ReadFile
			Remove RemoveAll Rename Symlink Truncate WriteFile Root.Create Root.Mkdir* Root.Open* Root.Re* Root.WriteFile`, Entry{Work: FileIO}},
		{"Lstat Readlink Stat", Entry{Work: FileLookup}},
		{"File.Read* File.Sync File.Truncate File.Write*", Entry{Work: FileIO, WorkIf: UnlessConsole}},
		{"StartProcess Process.Wait", Entry{Work: Exec}},
	}},
	{paths: "io", rows: []row{{"Copy* ReadAll ReadFull WriteString", Entry{Work: FileIO, WorkIf: OnFile}}}},
	{paths: "bufio io os", rows: []row{{everything, Entry{Fails: Independently}}}},
	{paths: "io/ioutil", rows: []row{
		{"WriteFile", Entry{Data: Saves}},
		{"ReadDir ReadFile TempDir TempFile WriteFile", Entry{Work: FileIO}},
	}},
	{paths: "io/fs", rows: []row{{"WalkDir", Entry{Calls: untilError(2)}}}},
	{paths: "path/filepath", rows: []row{
		{"EvalSymlinks Glob", Entry{Work: FileLookup}},
		{"Walk WalkDir", Entry{Work: FileIO}},
		{"Walk WalkDir", Entry{Calls: untilError(1)}},
	}},
	{paths: "os/exec k8s.io/utils/exec", rows: []row{{"Cmd.CombinedOutput Cmd.Output Cmd.Run Cmd.Start Cmd.Wait", Entry{Work: Exec}}}},
	{paths: "syscall", rows: []row{{"Exit", Entry{Ends: ExitsWithCode}}}},
	{paths: "syscall golang.org/x/sys/unix", rows: []row{
		{"Mount Unmount", Entry{Work: FileIO}},
		{"Getpid", Entry{Process: OwnProcess}},
		{"Kill", Entry{Process: Signals}},
	}},

	{paths: "net", rows: []row{
		{"Dial* Lookup* Resolve* Dialer.Dial* Resolver.Lookup* Conn.Read Conn.Write conn.Read conn.Write", Entry{Work: Network}},
		{"ParseIP", Entry{Data: Validates}},
	}},
	{paths: "net/url", rows: []row{{"PathEscape QueryEscape", Entry{Data: Sanitizes}}, {"Parse*", Entry{Fails: OnTextButNames, Effect: Pure}}}},
	{paths: "net/http", rows: []row{
		{"Get Head Post PostForm Client.Do Client.Get Client.Head Client.Post* RoundTripper.RoundTrip Transport.RoundTrip", Entry{Work: HTTP}},
	}},
	{paths: "net/rpc", rows: []row{{"Dial* Client.Call", Entry{Work: Network}}}},
	{paths: "net/smtp", rows: []row{{"Dial SendMail", Entry{Work: Network}}}},
	{paths: "crypto/tls", rows: []row{
		{"Dial* Dialer.Dial*", Entry{Work: Network}},
		{"LoadX509KeyPair", Entry{Work: FileIO}},
	}},
	{paths: "database/sql", rows: []row{
		{`DB.Begin* DB.Conn DB.Exec* DB.Ping* DB.Prepare* DB.Query* Conn.Begin* Conn.Exec* Conn.Ping* Conn.Prepare* Conn.Query*
			Tx.Commit Tx.Exec* Tx.Prepare* Tx.Query* Stmt.Exec* Stmt.Query*`, Entry{Work: SQL}},
	}},

	{paths: "golang.org/x/sync/errgroup", rows: []row{
		{"Group.Wait", Entry{Effect: Synchronizes}},
		{"Group.Go Group.TryGo", Entry{Calls: []callgraph.Callback{{Func: 1, When: callgraph.Joined, Error: callgraph.Kept}}}},
	}},
	{paths: "golang.org/x/sync/singleflight", rows: []row{
		{"Group.Do", Entry{Calls: once(2)}},
		{"Group.DoChan", Entry{Calls: later(2)}},
	}},
	{paths: "golang.org/x/sync/semaphore", rows: []row{
		{"Weighted.*Acquire", Entry{Effect: Locks}},
		{"Weighted.Release", Entry{Effect: Unlocks}},
	}},
	{paths: "golang.org/x/time/rate", rows: []row{{"Limiter.Wait*", Entry{Work: Sleep}}}},
}
