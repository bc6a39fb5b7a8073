// Finding entities by name, by id and by component.

using System.Collections.Generic;
using Filbert.Hosting;

namespace Filbert;

public partial class Entity
{
    /// <summary>Returns the first entity with this name, or null. Inactive entities are found too.</summary>
    public static Entity? Find(string name) => Call.New.Put(name).Send("Entity.Find"u8).OptionalEntity();

    /// <summary>Returns the entity with this <see cref="Id"/>, or null.</summary>
    public static Entity? Find(ulong id) => Call.New.Put(id).Send("Entity.FindById"u8).OptionalEntity();

    /// <summary>Clears a list and fills it with the active entities that have a component.</summary>
    public static void FindAllWith<T>(List<Entity> found)
        where T : Component, new()
    {
        uint component = Session.Required.NumberOf(ComponentKind<T>.Number);
        Reply reply = Call.New.Put(component).Send("Entity.FindAllWith"u8);
        reply.Refill(found, static (ref Reply r) => r.Entity());
    }
}
