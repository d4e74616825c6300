package wired

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"

	"example.com/testdata/heavyhandler/wiring"
)

func clientsOfAnotherPackage(ctx context.Context, mgr ctrl.Manager, pods *corev1.PodList) []cache.ResourceEventHandlerFuncs {
	live, cached := wiring.Live(mgr), wiring.Cached(mgr)
	return []cache.ResourceEventHandlerFuncs{
		{AddFunc: func(any) { _ = live.List(ctx, pods) }}, // want "reads from the API server"
		{AddFunc: func(any) { _ = cached.List(ctx, pods) }},
	}
}
