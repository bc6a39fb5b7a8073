// Dispatches the requests that Rust makes through Exports.HandleRequest.

using System;

namespace Filbert.Hosting;

internal enum Request
{
    ApplyCommands, FireTimers, Callbacks, Create, Call, Get, Set, Release, RefreshDataAssets, ResumeCoroutines,
}

internal static class Requests
{
    public static ReadOnlySpan<byte> Handle(Session session, Request what, ReadOnlySpan<byte> bytes)
    {
        var request = new Reply(session, bytes);
        switch (what)
        {
            case Request.ApplyCommands:
                session.ApplyCommands(request.Get<int>());
                return [];
            case Request.FireTimers:
                session.Api.Timers.Fire(ref request);
                return [];
            case Request.ResumeCoroutines when request.Get<bool>():
                session.Scripts.Coroutines.RunFixedStep();
                return [];
            case Request.ResumeCoroutines:
                session.Scripts.Coroutines.RunFrame();
                return [];
            case Request.Callbacks:
                session.Api.Callbacks.Deliver(ref request);
                return [];
            case Request.RefreshDataAssets:
                session.DataAssets.Refresh(request.Get<ulong>());
                return [];
            default:
                return session.Api.Objects.Handle(what, ref request);
        }
    }
}
