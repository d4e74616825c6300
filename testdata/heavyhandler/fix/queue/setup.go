package queue

import "k8s.io/client-go/tools/cache"

func (k *keeper) watch(pods, sets cache.SharedInformer) {
	_, _ = pods.AddEventHandler(funcs{AddFunc: k.patches, UpdateFunc: func(_, obj any) { k.patches(obj) }})
	_, _ = sets.AddEventHandler(funcs{DeleteFunc: k.deletesEachClaim})
}
