"""Where a sender's own words end: at a signature, a forwarded message, or a program's footer."""

import re

# Nothing after such a line is the sender's own.
END = re.compile(
    r"""^[ \t]*(?:
        -{2,3}[ \t]*$                                           # signature
      | [-_=]{20,}[ \t]*\n(?:.*\n){0,2}.*(?:sponsored\ by|mailing\ list|listinfo|unsubscri
            |do\ you\ yahoo|msn\.com|hotmail|confidential)      # list footer, advert, disclaimer
      | _{30,}[ \t]*$
      | -+\ ?yahoo!\ groups\ sponsor
      | to\ unsubscribe\b
      | this\ (?:e-?mail|message|communication)\b.{0,80}\s.{0,80}\b(?:confidential|privileged)
      | -*\ ?(?:begin\ )?(?:original|forwarded)\ (?:message|text)\b[ \t]*(?:-|:|$|from\b)
      | -+\ ?forwarded\ by|forwarded-by:
      | (?:from|date):\ .*\n(?:[ \t]*(?:from|sent|date|to|cc|subject|reply-to|sender):.*\n){2}
      | \*?(?:from|von|de|da|van|från|fra|od|от|від|από|lähettäjä|feladó|kimden
            |\u05de\u05d0\u05ea|\u0645\u0646|差出人|发件人|寄件者|보낸\ 사람)\s?[:\uff1a].*\n\n?
            (?:[ \t*]*(?:sent|date|to|cc|subject|gesendet|datum|an|betreff|envoyé|à|objet|enviad[oa]
            (?:\ e[lm])?|fecha|data|para|asunto|assunto|inviato|a|oggetto|verzonden|aan|onderwerp
            |skickat|sendt|till?|ämne|emne|wysłano|do|temat|odesláno|komu|předmět|lähetetty|aihe
            |vastaanottaja|küldve|címzett|tárgy|gönderildi|kime|konu
            |[^\x00-\u02ff][^:\uff1a\n]{0,15})
            \s?[:\uff1a].*(?:\n\n?|$)){2}      # the headers of a quoted message
      | \w{2,12}\s?:\ .{0,80}<\S+@\S+>\n(?:\w[\w\ ]{0,15}\s?:\ .*\n){3}\n  # in any language
      | -{2,}\ ?(?:(?:ursprüngliche|original|weitergeleitete)[\ -]?nachricht|mensa(?:je|gem)\ \w+
            |message\ (?:d.origine|original|transféré|transmis)|messaggio\ (?:originale|inoltrato)
            |(?:oorspronkelijk|doorgestuurd)\ bericht|\w+\ meddel(?:ande|else)|\w+\ wiadomość
            |\w+\ сообщение|原始邮件|原始郵件|转发的?邮件|元のメッセージ|원본\ 메시지)\ ?-{2,}
      | (?:anfang\ der\ weitergeleiteten\ nachricht|début\ du\ message\ (?:réexpédié|transféré)
            |inicio\ del\ mensaje\ reenviado|inizio\ messaggio\ inoltrato)\s?:
      | (?:von\ meinem\ \w+\ gesendet|(?:envoyé\ de\ mon|enviado\ desde\ mi)\ \w+)[ \t]*$
      | -----begin\ pgp\ signature
      | sent\ from\ my\ \w+(?:\ \w+)?[ \t]*$
      | diff\ -\w|index:\ \S+\n=====                            # a patch
    )""",
    re.I | re.M | re.X,
)
