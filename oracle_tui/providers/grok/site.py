"""Grok, as the shared job flow sees it."""

from collections.abc import Callable

from msgspec import structs

from oracle_tui.providers.browser.tab import Tab
from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.contract import Account
from oracle_tui.providers.grok import cards, images
from oracle_tui.providers.grok.api import ENDPOINTS, GrokApi
from oracle_tui.providers.grok.modes import mode_in
from oracle_tui.providers.grok.record import FrameStream, GrokConversation
from oracle_tui.providers.grok.sender import GrokSender, wait_out_terms
from oracle_tui.providers.site import FileOffer, FileSource, Record, Site, Streamed, Turn


class Grok(Site):
    provider = "grok"
    silent_seconds = 15.0
    known_endpoints = ENDPOINTS

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self._api = GrokApi(tab, self.endpoints)
        self.sender = GrokSender(self, self._api)
        self._stream = FrameStream()
        tab.page.on("websocket", lambda socket: socket.on("framereceived", self._stream.feed))

    async def account(self) -> Account | None:
        await wait_out_terms(self.tab)
        return await self._api.account()

    def is_requested(self, selection: Selection, model: str, effort: str | None) -> bool | None:
        mode = mode_in(model)
        return mode == selection.requested if mode else None

    async def fetch_record(
        self, conversation_id: str, is_enough: Callable[[Record], bool]
    ) -> Record:
        return await self._api.conversation(conversation_id)

    @staticmethod
    def parse_record(document: object) -> Record:
        return GrokConversation.parse(document, document)

    async def loaded(self, conversation_id: str) -> Record | None:
        return await self._api.loaded(conversation_id)

    def streamed(self, question_id: str | None) -> Streamed:
        streamed = self._stream.streamed()
        return structs.replace(streamed, text=cards.markdown(streamed.text, {}))

    async def history(self, project_id: str | None) -> list[str]:
        return await self._api.history()

    async def is_at_limit(self, selection: Selection) -> bool:
        allowance = await self._api.allowance(selection.requested)
        return bool(allowance and allowance.is_spent)

    async def locate(self, conversation_id: str, offer: FileOffer) -> FileSource:
        if not offer.reference.startswith(cards.FILE_SCHEME):
            content = await images.download(self.tab, offer.reference)
            return FileSource(offer.reference, offer.name, content=content)
        path = offer.reference.removeprefix(cards.FILE_SCHEME)
        url = await self._api.signed_address(conversation_id, path)
        return FileSource(url, offer.name, is_signed=True)

    def from_page(self, text: str, message_id: str) -> Turn:
        return Turn("ended", cards.markdown(text, {}))


SITE = Grok
