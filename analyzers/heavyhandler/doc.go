// Package heavyhandler reports event handlers that do blocking work inline.
//
// It looks at informer handlers and filters, and at controller-runtime's event
// handlers, map funcs and predicates. It reports one that, itself or through
// the functions it calls, writes to the API server or reads from it, makes an
// HTTP, gRPC or SQL request, runs a command, does file I/O, sleeps, polls or
// retries. Each callback is reported once, with the chain of calls.
//
// If the callback is slow because of a client or an implementation that another
// package gives it, as with "Reader: mgr.GetAPIReader()" in main, that value is
// reported.
//
// It is silent on reads from a lister or from the manager's cached client, on an
// exported getter that asks the server only when its cache misses, on event
// recorders, locks and logging, on sync.Once, and on work that is handed to a
// queue or to a goroutine that nobody waits for. It does not report in test files.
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
// it also reports callbacks that are heavy in memory or can lose the event: any
// List from a cache, such a getter's Get, a conversion of an unstructured object
// to a typed one, and a channel send that is not in a select with a default.
//
// # The fix
//
// The fix is safe where the type's worker already calls the same function for
// each key of its queue: the handler then adds the key to that queue. If the
// worker does other slow work as well, or looks the object up first, or the
// handler set a timeout or took a lock, this fix needs -unsafe-fixes.
//
// Otherwise -unsafe-fixes adds a rate-limited queue and a worker. They live as
// long as the type's Run or Start method's context or stop channel, or one that
// is in scope at the registration. The handler keeps its filters and enqueues.
// For an add or an update the worker takes the newest state from the informer's
// store and applies the filters again; for a delete the queue holds the last
// state; work that takes nothing from the event runs once for all that wait.
// Helpers that only logged an error now return it too, and work that fails is
// retried with backoff, up to 15 times. Check that the work may be repeated,
// and that it may skip states in between.
//
// There is no fix for filters, predicates and controller-runtime's callbacks,
// nor when the handler and its registration are in different files. There is
// none when the work:
//
//   - needs the old object, or is meant for objects that are being deleted;
//   - hides its errors in a helper that others call too;
//   - would stop early on a retry, at a mark or a Create of its own;
//   - would run beside a callback that changes the same state.
//
// # What it cannot see
//
//   - Into libraries. It knows the standard library, client-go,
//     controller-runtime, gRPC and some common SDKs. Name other slow functions
//     under blocking-calls in the settings, and a library's functions that build
//     handlers under handler-constructors.
//   - Which of several implementations is chosen at run time. A call through an
//     interface or a field counts only if all that it may hold block.
//   - Where a client or an implementation comes from, if another package's
//     function returns it as an interface. A controller-runtime read counts only
//     if the client is seen to be uncached, or if the callback's package asks the
//     manager's client for an unstructured object.
//   - How often a path is taken, or how quick a server is.
package heavyhandler
