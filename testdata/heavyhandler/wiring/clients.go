package wiring

import (
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func Live(mgr ctrl.Manager) client.Reader { return mgr.GetAPIReader() }

func Cached(mgr ctrl.Manager) client.Reader { return mgr.GetClient() }
