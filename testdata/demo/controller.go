package main

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	appsinformers "k8s.io/client-go/informers/apps/v1"
	"k8s.io/client-go/kubernetes"
	appslisters "k8s.io/client-go/listers/apps/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

const (
	idleAnnotation   = "sleep.example.com/idle"
	budgetAnnotation = "sleep.example.com/cpu-budget"
	stateLabel       = "sleep.example.com/state"
	recordName       = "sleep-record"
)

// Controller keeps each Deployment asleep or awake, as its annotation asks.
type Controller struct {
	client      kubernetes.Interface
	deployments appslisters.DeploymentLister
	queue       workqueue.TypedRateLimitingInterface[string]
}

// NewController returns a controller that watches the informer's Deployments.
func NewController(client kubernetes.Interface, informer appsinformers.DeploymentInformer) (*Controller, error) {
	c := &Controller{
		client:      client,
		deployments: informer.Lister(),
		queue:       workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[string]()),
	}
	_, err := informer.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    c.onAdd,
		UpdateFunc: c.onUpdate,
	})
	return c, err
}

func (c *Controller) onAdd(obj any) {
	key, err := cache.MetaNamespaceKeyFunc(obj)
	if err != nil {
		utilruntime.HandleError(err)
		return
	}
	c.queue.Add(key)
}

func (c *Controller) onUpdate(_, obj any) {
	key, err := cache.MetaNamespaceKeyFunc(obj)
	if err != nil {
		utilruntime.HandleError(err)
		return
	}
	if err := c.sync(context.TODO(), key); err != nil {
		utilruntime.HandleError(err)
	}
}

// Run works through the queue until ctx ends.
func (c *Controller) Run(ctx context.Context) {
	defer c.queue.ShutDown()
	go wait.UntilWithContext(ctx, c.work, time.Second)
	<-ctx.Done()
}

func (c *Controller) work(ctx context.Context) {
	for c.processNext(ctx) {
	}
}

func (c *Controller) processNext(ctx context.Context) bool {
	key, shutdown := c.queue.Get()
	if shutdown {
		return false
	}
	defer c.queue.Done(key)
	if err := c.sync(ctx, key); err != nil {
		utilruntime.HandleError(err)
		c.queue.AddRateLimited(key)
		return true
	}
	c.queue.Forget(key)
	return true
}

func (c *Controller) sync(ctx context.Context, key string) error {
	namespace, name, err := cache.SplitMetaNamespaceKey(key)
	if err != nil {
		return err
	}
	deployment, err := c.deployments.Deployments(namespace).Get(name)
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return err
	}
	idle := deployment.Annotations[idleAnnotation] == "true"
	asleep := deployment.Labels[stateLabel] == "asleep"
	switch {
	case idle && !asleep:
		return c.sleep(ctx, namespace, name)
	case !idle && asleep:
		return c.wake(ctx, deployment)
	}
	return nil
}
