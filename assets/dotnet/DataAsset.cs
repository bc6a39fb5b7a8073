// Finds data assets by their paths.

using Filbert.Hosting;

namespace Filbert;

/// <summary>Loads the files that hold objects of classes marked <c>[DataAsset]</c>.</summary>
public static class DataAsset
{
    /// <summary>
    /// Returns the object for the <c>.dataasset</c> file at a path relative to the project's folder. Every call and
    /// every saved field gets the same object. It throws if the file is missing or broken, or holds another class.
    /// </summary>
    public static T At<T>(string path)
        where T : class => (T)Session.Required.DataAssets.Load(AssetBits.At(path), typeof(T));
}
