// Package heavyhandler reports event handlers that do blocking work inline.
//
// It looks at informer handlers and filters, and at controller-runtime's event
// handlers, map funcs and predicates. It reports each call in one that, itself
// or through other functions, writes to the API server or reads from it, makes
// an HTTP, gRPC or SQL request, runs a command, does file I/O, sleeps, polls or
// retries. A call is one finding, however much lies behind it; a baseline
// records each slow function there, so a further one is new. Handlers that lead
// to the same slow call share one finding.
//
// If a handler is slow because of a client or an implementation that another
// package gives it, as with "Reader: mgr.GetAPIReader()" in main, that value is
// reported. A controller-runtime read counts if its client is seen to have no
// cache, or if it asks the manager's client for an unstructured object.
//
// It is silent on:
//
//   - reads from a lister or the manager's cached client, event recorders, locks and logging;
//   - work that is handed to a queue, or to a goroutine whose end nobody waits for,
//     also by a handler that wraps this one;
//   - work under a sync.Once that outlives the event, or just before the process exits
//     or signals itself to end;
//   - test files.
//
// # Why it hurts
//
// A handler gets one event at a time. While it waits, its later events pile up
// in a buffer that has no limit, and at start-up every object is an event. It
// cannot return an error either, so work that fails there is never retried.
//
// # Wrong
//
//	func (c *Controller) added(obj any) {
//		key, err := cache.MetaNamespaceKeyFunc(obj)
//		if err != nil {
//			utilruntime.HandleError(err)
//			return
//		}
//		if err := c.sync(context.TODO(), key); err != nil { // writes to the API server
//			utilruntime.HandleError(err)
//		}
//	}
//
// # Right
//
//	func (c *Controller) added(obj any) {
//		key, err := cache.MetaNamespaceKeyFunc(obj)
//		if err != nil {
//			utilruntime.HandleError(err)
//			return
//		}
//		c.queue.Add(key) // the worker calls c.sync, and retries if that fails
//	}
//
// # Strict mode
//
// With -heavyhandler.strict, or "heavyhandler: {strict: true}" in the settings,
// it also reports what is heavy in memory or seldom does harm:
//
//   - a List from a cache, or a conversion of an unstructured object;
//   - a channel send that is not in a select with a default;
//   - a look-up such as os.Stat, or a write to a file that may be the console;
//   - the Get that an exported getter makes when its cache misses;
//   - the handlers of an informer that selects one object by metadata.name;
//   - the handlers in a package of helpers for tests, such as test/framework.
//
// # The fix
//
// The first of these that fits is offered. A read goes to the lister or the
// cached client that is within reach, also in a map func or a predicate:
//
//	-dep, err := c.apps.Deployments(ns).Get(ctx, name, metav1.GetOptions{})
//	+dep, err := c.deployments.Deployments(ns).Get(name)
//
// With none in reach, an API reader that only handlers use is replaced where it is taken:
//
//	-&podHandler{reader: mgr.GetAPIReader()}
//	+&podHandler{reader: mgr.GetClient()}
//
// Work that the type's worker already does for each key is left to it, also if a
// call such as runWorker(c.queue, c.sync) pairs the two. A worker that ignores its
// key gets the constant that other code adds. A pause before an Add becomes AddAfter.
//
//	-if err := c.sync(context.TODO(), key); err != nil {
//	-	utilruntime.HandleError(err)
//	-}
//	+c.queue.Add(key)
//
// Other work goes to a rate-limited queue, whose type of about 30 lines the fix
// adds to the package. Its worker starts with the first event. If the handler is
// removed, or its owner has a Close, Stop or Shutdown, the worker ends when idle:
//
//	-if err := c.record(ctx, pod); err != nil {
//	-	klog.ErrorS(err, "Cannot record the pod")
//	-}
//	+c.podTasks.add(obj, func() error {
//	+	if err := c.record(ctx, pod); err != nil {
//	+		klog.ErrorS(err, "Cannot record the pod")
//	+		return err
//	+	}
//	+	return nil
//	+})
//
// Where only some events need the slow call, the others are still enqueued at once:
//
//	-if owned && c.isOrphan(pod) {
//	-	return
//	-}
//	+if owned {
//	+	c.podTasks.add(func() {
//	+		if owned && c.isOrphan(pod) {
//	+			return
//	+		}
//	+		c.queue.Add(key)
//	+	})
//	+	return
//	+}
//	 c.queue.Add(key)
//
// Work cannot leave a handler that holds a lock for it, shares state with it, or
// is called by a test that looks for its outcome. Then all the informer's handlers
// go to the queue as they are, in their order:
//
//	-AddFunc: c.added,
//	+AddFunc: func(obj any) {
//	+	podTasks.add(obj, func() error { return c.added(obj) })
//	+},
//
// Failing that, a request whose error the handler only logs goes to the queue
// alone, and the rest of the handler no longer waits for it, unless that signals on a channel:
//
//	-if err := c.client.Delete(ctx, job); err != nil {
//	-	klog.ErrorS(err, "Cannot clean up")
//	-}
//	+c.podTasks.add(obj, func() error { ... })
//	 c.known[pod.Name] = true
//
// Some code moves with the work: the making of an HTTP request or its body, and the
// look-up of an object whose field the handler tests and the work sets.
//
// Work that fails is retried up to 15 times, until newer work for the object
// comes in. It is not if a retry would count again, start another goroutine, send
// the same version after a conflict, or belie a log line such as "the volume will
// leak". If the work goes on after a failed write, as to a loop's next item, it is
// retried as a whole, provided that all of it may be repeated.
//
// Newer work also replaces what still waits, unless each event may count: a Create,
// an HTTP request, a use of the UID, a ++ in an object, or handlers that do different
// things. A run hands at most 20 findings of a file to queues.
//
//	| Fix | Needs -unsafe-fixes when | Check that |
//	|---|---|---|
//	| Cache | always | the cache has these objects, and a copy that lags will do |
//	| Cache | the client was given its namespace elsewhere | the lister is for the same one |
//	| Worker | it does more for a key, looks the object up, or serves several queues | that is meant for this key too |
//	| Worker | the work changes the program's state | nothing relies on one run for each event |
//	| Worker | the handlers do more than log and enqueue, or their HasSynced may be used | nothing relies on the work being done |
//	| Worker | the handler goes on to enqueue more | that may be handled first |
//	| AddAfter | always | the pause is not there to space events out |
//	| New queue | always | the work may run again, on another goroutine, and after what the handler has tested is out of date |
//	| New queue | nothing is seen to shut the handler down | its worker may live as long as the process |
//	| New queue | it is in a map func or a predicate | the reconcile may come before the work |
//	| New queue | the rest of the handler stays behind | that may run before the work |
//	| New queue | no struct or function can hold it | the process may share one queue |
//
// There is no fix, and the finding says what to do by hand, where
//
//   - a filter's, predicate's or map func's answer depends on work that no cache
//     can serve. A failed write of the controller's own kind does not count, as
//     the write's event brings the reconcile;
//   - the work cannot leave the handler, and that cannot go whole: it is registered
//     twice, or not in an informer's struct of funcs;
//   - the handlers' filter shares state with the work, or their files have
//     different build constraints;
//   - a queue could neither retry the work nor merge it, and no event or other work
//     would get past it.
//
// # What it cannot see
//
//   - Into libraries. It knows the standard library, client-go,
//     controller-runtime, gRPC and some common SDKs. Name other slow functions
//     under blocking-calls in the settings, and a library's functions that build
//     handlers under handler-constructors.
//   - Which of several implementations is chosen at run time. A call through an
//     interface or a field counts only if all that it may hold block. In a slice
//     or a map of them, one is enough. Two values of one struct type share what
//     their fields hold.
//   - How often a path is taken, or how quick a server is.
package heavyhandler
