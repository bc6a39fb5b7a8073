// What src/api/ asks of C#.

using System;

namespace Filbert.Hosting;

internal enum Request { FireTimers, Callbacks, Create, Call, Get, Set, Release }

internal static class Requests
{
    public static ReadOnlySpan<byte> Answer(Session session, Request what, ReadOnlySpan<byte> bytes)
    {
        var request = new Reply(session, bytes);
        switch (what)
        {
            case Request.FireTimers:
                session.Api.Timers.Fire(ref request);
                return [];
            case Request.Callbacks:
                session.Api.Callbacks.Deliver(ref request);
                return [];
            default:
                return session.Api.Objects.Answer(what, ref request);
        }
    }
}
