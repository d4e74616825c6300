// Package given has handlers that are given an API reader, and have no cached client.
package given

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

func asksManager(ctx context.Context, mgr ctrl.Manager) predicate.Predicate {
	return predicate.NewPredicateFuncs(func(obj client.Object) bool {
		return mgr.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(obj), &corev1.Secret{}) == nil // want `predicate reads .*Reader.Get`
	})
}

type embeds struct{ client.Reader }

func (e *embeds) hasSecret(obj client.Object) bool {
	return e.exists(obj, &corev1.Secret{}) // want `hasSecret. reads .*embeds.exists → Reader.Get`
}

func (e *embeds) exists(like, into client.Object) bool {
	return e.Get(context.TODO(), client.ObjectKeyFromObject(like), into) == nil
}

func embedded(mgr ctrl.Manager) predicate.Predicate {
	e := &embeds{Reader: mgr.GetAPIReader()}
	return predicate.NewPredicateFuncs(e.hasSecret)
}

// Other code has the same reader, and may need what is live.
func isShared(ctx context.Context, mgr ctrl.Manager, leader client.ObjectKey) (predicate.Predicate, error) {
	reader := mgr.GetAPIReader()
	return predicate.NewPredicateFuncs(func(obj client.Object) bool {
		return reader.Get(ctx, client.ObjectKeyFromObject(obj), &corev1.Secret{}) == nil // want `predicate reads .*Reader.Get`
	}), reader.Get(ctx, leader, &corev1.Pod{})
}

// The cache has no index for the field.
func selectsField(ctx context.Context, mgr ctrl.Manager, kind schema.GroupKind) predicate.Predicate {
	return predicate.NewPredicateFuncs(func(client.Object) bool {
		return mgr.GetAPIReader().List(ctx, &corev1.EventList{}, client.MatchingFields{"involvedObject.kind": kind.Kind}) == nil // want `predicate reads .*Reader.List`
	})
}
