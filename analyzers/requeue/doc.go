// Package requeue reports a Reconcile whose result does not do what it says.
//
// It looks at controller-runtime's Reconcile and the functions that it calls, and reports:
//
//   - a RequeueAfter that is returned with an error which cannot be nil;
//   - a RequeueAfter without a unit, such as 30 or time.Duration(spec.PeriodSeconds), also in a sum;
//   - NotFound of the request's own object, returned as an error;
//   - a sleep of a second or more, and a poll that may last more than a minute.
//
// It is silent on a delay beside an error that may be nil, on Priority, which does
// count beside an error, and on a step whose caller tells its Result and its error apart.
//
// # Why it hurts
//
// With an error, controller-runtime ignores the delay and retries within
// milliseconds. A delay without a unit counts nanoseconds, and has no rate limit.
// A deleted object stays NotFound, so its key is retried and logged for as long as
// the process lives. And a controller has one worker by default: while that
// sleeps, every other object waits.
//
// # Wrong
//
//	if err := r.Get(ctx, req.NamespacedName, &db); err != nil {
//		return ctrl.Result{}, err
//	}
//	if !ready(&db) {
//		return ctrl.Result{RequeueAfter: time.Minute}, errors.New("not ready")
//	}
//
// # Right
//
//	if err := r.Get(ctx, req.NamespacedName, &db); err != nil {
//		return ctrl.Result{}, client.IgnoreNotFound(err)
//	}
//	if !ready(&db) {
//		return ctrl.Result{RequeueAfter: time.Minute}, nil
//	}
//
// # Strict mode
//
// With -requeue.strict, or "requeue: {strict: true}" in the settings, it also reports:
//
//   - "Requeue: true" beside an error. The error requeues in the same way, so only a warning in the log comes of it.
//   - A poll, or a sleep in a loop, in a helper that returns no Result. It is most
//     often one step of many, which a later reconcile could not simply take up.
//
// # The fix
//
// The ignored delay is dropped, which keeps today's retries. If the delay is what
// you want, log the error and return nil in its place.
//
//	-return ctrl.Result{RequeueAfter: time.Minute}, err
//	+return ctrl.Result{}, err
//
// A number gets the unit that its name tells, or else seconds. NotFound is dropped
// by client.IgnoreNotFound. A sleep that only delays a requeue becomes that:
//
//	-time.Sleep(time.Minute)
//	-return ctrl.Result{Requeue: true}, nil
//	+return ctrl.Result{RequeueAfter: time.Minute}, nil
//
// Any other wait has no fix, since what follows it must move to a later reconcile.
//
//	| Fix | Needs -unsafe-fixes when | Check that |
//	|---|---|---|
//	| Delay, NotFound | it is in a step, or a deferred call sees the results, or the package does not itself hand the reconciler to controller-runtime | no caller or decorator relies on the old results |
//	| Delay | the Result is not a literal, or computing it has an effect | it has no Priority, and the effect may go |
//	| NotFound | a helper makes the Get, the key is not all the request's, or the Result is not empty | only the own object can be missing, and no requeue follows |
//	| NotFound | the Get is in a loop, or follows more than reads, locks and log lines; or no builder says which of two reads is the own | the object is not yet to appear |
//	| NotFound | the failure leads to other work | that need not be repeated |
//	| Unit | no name tells it, a factor such as 60 changes it, the number is kept elsewhere first, or other code may read the RequeueAfter | that unit is meant, and nothing else scales it |
//	| Unit | the number is subtracted | the delay stays above zero |
//	| Sleep | always | an event may bring the next reconcile sooner |
//
// No fix takes away what a test of the package expects: the delay, the NotFound or the
// plain number. "Requeue: true" stays beside an error if a test looks for it there.
//
// # What it cannot see
//
//   - How long a wait is whose length is computed, or set by another package.
//   - Which kind a request names, if the builder's For is in another package. It
//     then takes the first object that is read by the request's name.
package requeue
