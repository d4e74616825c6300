// Package noopwrite reports writes that succeed and drop the change.
//
// It follows each change to a typed object in a variable or a parameter, through
// helpers and callbacks too, and reports:
//
//   - a status that is sent by a plain Update or Patch, on a kind with a status subresource;
//   - a spec, or metadata, that is sent only by a status write;
//   - a change that the reply to one write overwrites before the write that would store it;
//   - a client.MergeFrom of the object itself, or of a copy that is taken after the change;
//   - desired state that is set outside the mutate func of CreateOrUpdate or CreateOrPatch.
//
// It is silent on a change that is copied, put back or made again, and on a default
// in the spec that the function goes on to read, and on tests and their helpers.
// It knows that most built-in kinds do store metadata in a status write, and
// which of their fields only a create can set.
//
// # Why it hurts
//
// The server keeps the status and the rest of an object apart, and ignores the
// half that a write is not for. An empty patch is a valid one. No call fails, so
// the status never moves, the finalizer is missing when the object is deleted, or
// a new setting reaches only new objects. Tests with a fake client often pass.
//
// # Wrong
//
//	db.Status.Phase = "Ready"
//	return r.Update(ctx, db)
//
//	base := client.MergeFrom(node)
//	node.Spec.Unschedulable = true
//	return r.Patch(ctx, node, base)
//
// # Right
//
//	db.Status.Phase = "Ready"
//	return r.Status().Update(ctx, db)
//
//	base := client.MergeFrom(node.DeepCopy())
//	node.Spec.Unschedulable = true
//	return r.Patch(ctx, node, base)
//
// # Strict mode
//
// With -noopwrite.strict, or "noopwrite: {strict: true}" in the settings, it also
// reports labels, annotations, finalizers and owners that are set outside a mutate
// func. They are often meant for the new object alone.
//
// # The fix
//
// It sends through the right call, takes the copy first, or moves the change.
// Where both halves change, it adds the missing write:
//
//	 controllerutil.AddFinalizer(db, finalizer)
//	+if err := r.Update(ctx, db); err != nil {
//	+	return err
//	+}
//	 db.Status.Phase = "Provisioning"
//	 return r.Status().Update(ctx, db)
//
// There is no fix where a helper makes the write, or where the change cannot be
// moved alone and keep its meaning. The finding then says why.
//
//	| Fix | Needs -unsafe-fixes when | Check that |
//	|---|---|---|
//	| Right call | always | the controller's role allows it, and the old call had nothing else to send |
//	| Copy first | more than the changes, other reads and log lines lies before the patch, or that is deferred | the patch may hold that work |
//	| Copy first | the copy has other uses, or serves several patches | those do not need the change |
//	| Copy first | the patch holds other changes already, or code reads the change before the copy | it is not left out on purpose |
//	| Move after the write | the change is computed from the object, or other code can see it | nothing needs it earlier |
//	| Move into mutate | always | the fields may replace what the server or others have put there |
//
// # What it cannot see
//
//   - A custom resource's definition. Its kind has a status subresource if its type has
//     the marker +kubebuilder:subresource:status, or if the package writes its status.
//   - Into libraries. An object that is handed to one may be sent there.
package noopwrite
