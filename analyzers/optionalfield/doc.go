// Package optionalfield reports unchecked uses of cluster data that may be absent.
//
// In an object that a client or a lister returns, or that a handler or a webhook
// is given, it follows variables, parameters, results and literals, and finds:
//
//   - the dereference of an optional pointer that the API server does not default,
//     such as pod.Spec.Affinity or job.Status.CompletionTime;
//   - the use of the result of metav1.GetControllerOf;
//   - a constant index, or len-1, in a list that may be empty, such as the owner
//     references, the container statuses or the items of a List;
//   - a store into labels or annotations. One into the cache's own object is left
//     to cachemutation until the object is copied.
//
// A check in a caller, a helper, a predicate or a filter counts. So do a value that
// the program has just set, a test of the Type or Phase beside the field, a test of
// a field that the server sets with it, and an entry of a map that was parsed.
//
// A field of your own kinds is optional if it has omitempty, omitzero or +optional,
// unless it has a default, required or MinItems marker, or a defaulting function of
// its package sets it. The defaults of built-in kinds come from a table, which is
// tested against a real API server.
//
// With -optionalfield.strict, or "optionalfield: {strict: true}" in the settings, it
// also reports the parts that something out of sight most often fills in:
//
//   - a field that another function of the package sets or validates;
//   - a field of your own kinds whose comment speaks of a default, that a validation
//     rule names, or that is one of a union;
//   - a custom resource's status, in a helper of the function that reads it;
//   - the labels and annotations of an object that is read again by its own name, in a helper;
//   - the owners of a custom resource, a Lease's renew time and a webhook's path;
//   - other maps, such as the Data of a ConfigMap.
//
// Tests and their helpers are not checked.
//
// # Why it matters
//
// The code works on every object in its tests, and panics on the first that leaves
// the field out. In a handler that ends the process, again after each restart. In
// Reconcile the object is retried for ever.
//
// # Wrong
//
//	if err := r.Get(ctx, req.NamespacedName, &secret); err != nil {
//		return ctrl.Result{}, client.IgnoreNotFound(err)
//	}
//	secret.Labels["managed"] = "true"
//
// # Right
//
//	if err := r.Get(ctx, req.NamespacedName, &secret); err != nil {
//		return ctrl.Result{}, client.IgnoreNotFound(err)
//	}
//	if secret.Labels == nil {
//		secret.Labels = map[string]string{}
//	}
//	secret.Labels["managed"] = "true"
//
// # The fix
//
// Only you know what an absent value means, so all but the first need -unsafe-fixes.
//
//	| The use | The fix | What to check |
//	| A store into a map | Make the map in the object, if it is nil. | Nothing, if the store is certain and the object alone has the map; see below. |
//	| A store through a pointer | Add the absent parts. A store of nil is skipped. | That they should be added. |
//	| A test against a constant | owner == nil or owner != nil joins the test. | That absent should count as zero. |
//	| A number, string or bool | ptr.Deref, with zero. | That zero is the right default. |
//	| Any other, in a range loop | Skip the item. | That it may be skipped. |
//	| Any other | Return an error, or else zero values. | What the return skips, and what callers make of it. |
//
// A new map shows only in the field that gets it. So it is safe if the object comes from a request,
// a DeepCopy or a caller, and has so far only been tested, logged, sent or pointed to. After
// any other use, such as "labels := pod.Labels" or "item := *pod", check that no copy needs the entry.
// In a function that defers a recover, check that it does not count on the panic.
//
// There is none where the check would repeat a call, where a return would keep a
// lock, where a new map would not reach the object, in the later part of a
// condition, in another package than the read, or where a test expects the panic.
//
// # What it cannot see
//
//   - Into libraries. An object that is handed to one may be filled in there.
//   - The markers of kinds from other modules, unless the modules setting names them,
//     and the defaults of the less common built-in groups. Their fields are not reported.
//   - Whether two conditions agree. A check that covers only some ways to a use
//     counts, if another branch lies between.
package optionalfield
